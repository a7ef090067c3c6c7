// Token amounts are bigints, which JSON lacks. In a record, each is { "$int": "123" }.

export function toPlainJson(value: unknown): unknown {
  if (typeof value === "bigint") return { $int: value.toString() };
  return mapChildren(value, toPlainJson);
}

export function fromPlainJson(value: unknown): unknown {
  if (typeof value === "object" && value !== null && "$int" in value) return BigInt(String(value.$int));
  return mapChildren(value, fromPlainJson);
}

function mapChildren(value: unknown, map: (child: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(map);
  if (typeof value !== "object" || value === null) return value;
  const mapped: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const child = (value as Record<string, unknown>)[key];
    if (child !== undefined) mapped[key] = map(child);
  }
  return mapped;
}
