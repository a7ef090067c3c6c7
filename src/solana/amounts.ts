export interface Units {
  decimals: number;
  /** A displayed amount is the raw one times this. It is 1 but for scaled and interest-bearing mints. */
  multiplier: number;
}

/** Exact decimals are held as integers with this many places. */
const PLACES = 30;
const ONE = 10n ** BigInt(PLACES);
const MULTIPLIER_PLACES = 12;

export const BPS = 10_000n;

export const dividedUp = (amount: bigint, divisor: bigint): bigint => (amount + divisor - 1n) / divisor;
export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const most = (a: bigint, b: bigint): bigint => (a > b ? a : b);
export const total = <T>(items: readonly T[], amountOf: (item: T) => bigint): bigint =>
  items.reduce((sum, item) => sum + amountOf(item), 0n);

/** A decimal string as an exact number, to compare with `displayed`. */
export function exact(decimal: string): bigint {
  const [whole = "", fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.slice(0, PLACES).padEnd(PLACES, "0"));
}

/** A raw amount as the exact number of tokens that a wallet shows. */
export function displayed(raw: bigint, { decimals, multiplier }: Units): bigint {
  const whole = (raw * ONE) / 10n ** BigInt(decimals);
  if (multiplier === 1) return whole;
  return (whole * BigInt(Math.round(multiplier * 10 ** MULTIPLIER_PLACES))) / 10n ** BigInt(MULTIPLIER_PLACES);
}

/** `share` is a decimal string, such as "0.5". */
export const shareOf = (amount: bigint, share: string): bigint => (amount * exact(share)) / ONE;

/** Whole tokens as a decimal string, to the mint's own precision. */
export function decimalOf(raw: bigint, units: Units): string {
  if (raw < 0n) return `-${decimalOf(-raw, units)}`;
  const { decimals, multiplier } = units;
  const [scaled, places] = multiplier === 1 && decimals <= PLACES ? [raw, decimals] : [displayed(raw, units), PLACES];
  const digits = scaled.toString().padStart(places + 1, "0");
  const point = digits.length - places;
  const fraction = digits.slice(point, point + decimals).replace(/0+$/, "");
  return digits.slice(0, point) + (fraction && `.${fraction}`);
}
