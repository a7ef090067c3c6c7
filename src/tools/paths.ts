import { posix } from "node:path";

/** Where relative names start: `folder` for a policy's patterns, `cwd` for a call's paths. */
export interface Place {
  folder?: string | undefined;
  cwd?: string | undefined;
}

/** Stands for a folder that nobody named. No path can spell it, so none can leave it and come back. */
const UNKNOWN_FOLDER = "/\0";

const fromWindows = (path: string) => (/^[a-z]:[\\/]/i.test(path) ? `/${path.replaceAll("\\", "/")}` : path);

/** An absolute path without `.` or `..`, or nothing for one that a tool might read in another way. */
export function resolvePath(path: string, base: string | undefined): string | undefined {
  const plain = fromWindows(path);
  // A tool may expand a variable. A price after a space is let through: without it, the name still has that space.
  if (plain.length > 4096 || /^~|^\s|\s$|^[a-z][a-z\d+.-]*:|[\\\p{C}]|%2[ef]|%5c|\$[{_a-z]|(?<! )\$\d/iu.test(plain))
    return undefined;
  return posix.resolve("/", fromWindows(base ?? UNKNOWN_FOLDER), plain);
}

/** The ways in which a user may have written this path. */
export function spellingsOfPath(path: string, { folder, cwd }: Place): string[] {
  const [resolved, base] = [resolvePath(path, cwd ?? folder), resolvePath(".", folder)];
  // With no folder to start from, "notes/a.txt" is in the user's home.
  if (folder === undefined && cwd === undefined && /^~\/[^.~/]/.test(path)) return [path, path.slice(2)];
  if (resolved === undefined || base === undefined || folder === undefined) return [path];
  const relative = posix.relative(base, resolved);
  return [resolved, relative, `./${relative}`];
}

/** `*` stands for any run of characters. It never backtracks, so hostile text costs no more than any other. */
export function matchesGlob(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

/** A pattern covers a file or a folder with all that is in it. `**` at its start stands for any folder. */
export function coversPath(pattern: string, resolved: string, folder: string | undefined, broadly = false): boolean {
  const anywhere = pattern.startsWith("**/");
  const whole = anywhere ? pattern.slice(3) : resolvePath(pattern, folder);
  if (whole === undefined) return false;
  const wanted = whole.split("/").filter((name) => name !== "" && name !== "**");
  const names = resolved.split("/").filter(Boolean);
  // A shell would expand "sec*" to "secrets", though not to a hidden file.
  const matches = (glob: string, name: string) =>
    matchesGlob(glob, name) || (broadly && !glob.startsWith(".") && matchesGlob(name, glob));
  const matchesFrom = (start: number) =>
    start + wanted.length <= names.length && wanted.every((glob, at) => matches(glob, names[start + at] ?? ""));
  return anywhere ? names.some((_, start) => matchesFrom(start)) : matchesFrom(0);
}
