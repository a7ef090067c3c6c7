/**
 * `{ ...base, ...more }` of our own objects, for code that runs in every decision. Node 20 makes a new hidden class each
 * time that a literal begins with a spread and then gains a key. That takes twenty times as long, and slows its readers.
 */
export const merged = <Base extends object, More extends object>(base: Base, more: More) =>
  Object.assign({}, base, more) as unknown as (Base extends unknown ? Omit<Base, keyof More> : never) & More;
