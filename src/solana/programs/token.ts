import type { Reader } from "../reader.js";
import type { CoreProgram, Fields, Layout } from "./layout.js";
import type { TokenAuthority } from "./operation.js";

export const BATCH_TAG = 255;
const TRANSFER_FEE_EXTENSION = 26;
const feeExtension = (tag: number) => (TRANSFER_FEE_EXTENSION << 8) | tag;

const AUTHORITY_TYPES = ["mintTokens", "freezeAccount", "accountOwner", "closeAccount"];
const POWERS = new Map([
  ["mintTokens", "mint authority"],
  ["freezeAccount", "freeze authority"],
  ["accountOwner", "owner"],
  ["closeAccount", "close authority"],
]);

const amount = (data: Reader) => ({ amount: data.u64() });
const checkedAmount = (data: Reader) => ({ tokenAmount: { amount: data.u64(), decimals: data.u8() } });
const owner = (data: Reader) => ({ owner: data.address() });
const amountOf = (fields: Fields) =>
  (fields.has("tokenAmount") ? fields.nested("tokenAmount") : fields).amount("amount");
const accountOf = (fields: Fields) => fields.text("account", "source", "mint");

// A node calls the authority "multisig…" whenever more accounts follow it, as with any transfer hook.
const authorityOf = (fields: Fields): TokenAuthority => ({
  authority: fields.text(
    "authority",
    "multisigAuthority",
    "owner",
    "multisigOwner",
    "mintAuthority",
    "multisigMintAuthority",
  ),
  cosigners: fields.signers,
});

const onAccount = (fields: Fields) => ({ account: accountOf(fields), ...authorityOf(fields) });

const open: Layout["meaning"] = (fields) => [
  { op: "openTokens", account: fields.text("account"), mint: fields.text("mint"), owner: fields.text("owner") },
];
const move: Layout["meaning"] = (fields) => [
  {
    op: "moveTokens",
    from: accountOf(fields),
    to: fields.text("destination"),
    amount: amountOf(fields),
    checked: fields.has("tokenAmount")
      ? { mint: fields.text("mint"), decimals: Number(fields.nested("tokenAmount").amount("decimals")) }
      : undefined,
    ...authorityOf(fields),
  },
];
const approve: Layout["meaning"] = (fields) => [
  { op: "approve", ...onAccount(fields), delegate: fields.text("delegate"), amount: amountOf(fields) },
];
const mint: Layout["meaning"] = (fields) => [
  { op: "mint", ...onAccount(fields), mint: fields.text("mint"), amount: amountOf(fields) },
];
const burn: Layout["meaning"] = (fields) => [{ op: "burn", ...onAccount(fields), amount: amountOf(fields) }];
const emptying = (fields: Fields) => ({ to: fields.text("destination"), ...onAccount(fields) });

/** Token and Token-2022, which share their instructions. */
export const token: CoreProgram = {
  readTag(data) {
    const tag = data.u8();
    return tag === TRANSFER_FEE_EXTENSION ? feeExtension(data.u8()) : tag;
  },
  layouts: [
    { tag: 0, type: "initializeMint" },
    { tag: 1, type: "initializeAccount", accounts: "account mint owner", meaning: open },
    { tag: 3, type: "transfer", accounts: "source destination authority", args: amount, meaning: move },
    { tag: 4, type: "approve", accounts: "source delegate owner", args: amount, meaning: approve },
    {
      tag: 5,
      type: "revoke",
      accounts: "source owner",
      meaning: (fields) => [{ op: "revoke", ...onAccount(fields) }],
    },
    {
      tag: 6,
      type: "setAuthority",
      accounts: "account authority",
      args: (data) => ({
        authorityType: AUTHORITY_TYPES[data.u8()] ?? "",
        newAuthority: data.option(() => data.address()),
      }),
      meaning: (fields) => [
        {
          op: "setTokenAuthority",
          ...onAccount(fields),
          power: POWERS.get(fields.text("authorityType")) ?? "extension authority",
          to: fields.optionalText("newAuthority"),
        },
      ],
    },
    { tag: 7, type: "mintTo", accounts: "mint account mintAuthority", args: amount, meaning: mint },
    { tag: 8, type: "burn", accounts: "account mint authority", args: amount, meaning: burn },
    {
      tag: 9,
      type: "closeAccount",
      accounts: "account destination owner",
      meaning: (fields) => [{ op: "closeTokens", ...emptying(fields) }],
    },
    {
      tag: 12,
      type: "transferChecked",
      accounts: "source mint destination authority",
      args: checkedAmount,
      meaning: move,
    },
    { tag: 13, type: "approveChecked", accounts: "source mint delegate owner", args: amount, meaning: approve },
    { tag: 14, type: "mintToChecked", accounts: "mint account mintAuthority", args: amount, meaning: mint },
    { tag: 15, type: "burnChecked", accounts: "account mint authority", args: amount, meaning: burn },
    { tag: 16, type: "initializeAccount2", accounts: "account mint", args: owner, meaning: open },
    {
      tag: 17,
      type: "syncNative",
      accounts: "account",
      meaning: (fields) => [{ op: "sync", account: accountOf(fields) }],
    },
    { tag: 18, type: "initializeAccount3", accounts: "account mint", args: owner, meaning: open },
    { tag: 20, type: "initializeMint2" },
    { tag: 21, type: "getAccountDataSize" },
    { tag: 22, type: "initializeImmutableOwner" },
    { tag: 23, type: "amountToUiAmount" },
    { tag: 24, type: "uiAmountToAmount" },
    {
      tag: feeExtension(1),
      type: "transferCheckedWithFee",
      accounts: "source mint destination authority",
      args: checkedAmount,
      meaning: move,
    },
    { tag: feeExtension(4), type: "harvestWithheldTokensToMint" },
    { tag: 29, type: "reallocate" },
    {
      tag: 38,
      type: "withdrawExcessLamports",
      accounts: "source destination authority",
      meaning: (fields) => [{ op: "withdrawExcess", ...emptying(fields) }],
    },
    {
      tag: 45,
      type: "unwrapLamports",
      accounts: "source destination authority",
      args: (data) => ({ amount: data.option(() => data.u64()) }),
      meaning: (fields) => [
        { op: "unwrap", amount: fields.has("amount") ? amountOf(fields) : "all", ...emptying(fields) },
      ],
    },
  ],
};
