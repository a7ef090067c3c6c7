import { type Command, Option } from "commander";
import type { RemoteOptions } from "../api/client/transport.js";
import { InterceptError } from "../decision/errors.js";
import { visible } from "../decision/text.js";
import type { EngineOptions } from "../engine/options.js";
import type { Intercept, InterceptOptions } from "../intercept.js";
import { readJsonFile } from "../policy/json-file.js";
import type { Administration } from "../api/sdk.js";
import { policyOption, rpcOption, storeOption } from "./options.js";

const MAX_PRICES_BYTES = 1_048_576;

export interface ConnectOptions {
  url?: string;
  allowHttp?: boolean;
  policy?: InterceptOptions["policy"];
  rpc?: string;
  store?: string;
  /** A file. */
  prices?: string;
}

/** The options that the commands for operators share. */
export interface OperatorOptions extends ConnectOptions {
  json?: true;
  agent?: string;
  by?: string;
  note?: string;
}

/**
 * Adds `--url`, and the `local` options that stand in its place. The key has no option: any user of the machine can
 * read a command line.
 */
export function withServerOptions(command: Command, ...local: Option[]): Command {
  for (const option of local) command.addOption(option);
  return command
    .addOption(new Option("--url <url>", "a server to ask, with the key in INTERCEPT_API_KEY").env("INTERCEPT_URL"))
    .option("--allow-http", "send the key over plain HTTP even to another machine")
    .hook("preAction", () => {
      // A forgotten INTERCEPT_URL must not send a command to a server when it names a local store.
      const ignored = local.find((option) => command.getOptionValueSource(option.attributeName()) === "cli");
      if (!ignored || !command.getOptionValue("url")) return;
      const remedy = "Leave out one of them, or unset INTERCEPT_URL.";
      throw new InterceptError("invalid_input", `${ignored.long} has no effect on the server at --url. ${remedy}`);
    });
}

/** For commands that keep files beside the policy and the store, even when a server judges. */
export const withConnectOptions = (command: Command): Command =>
  withServerOptions(command).addOption(policyOption()).addOption(rpcOption()).addOption(storeOption());

/** For a default subcommand, which would otherwise take a mistyped command as its argument. */
export const refusingUnknownCommands = (command: Command): Command =>
  command.allowExcessArguments().hook("preAction", ({ args: [word], parent }) => {
    const known = parent?.commands.map((each) => each.name()).join(", ");
    if (word !== undefined) command.error(`error: unknown command '${visible(word)}'. There are: ${known}.`);
  });

export function engineOptionsOf({ rpc, store, prices }: ConnectOptions): EngineOptions {
  const { INTERCEPT_PRICE_API_URL: url, INTERCEPT_PRICE_API_KEY: apiKey } = process.env;
  return {
    rpcUrl: rpc,
    store,
    prices: prices === undefined ? undefined : (readJsonFile(prices, MAX_PRICES_BYTES) as Record<string, number>),
    priceApi: { url: url || undefined, apiKey },
  };
}

export async function clientOf(options: RemoteOptions): Promise<Intercept> {
  const [{ InterceptApi }, { connectRemote }] = await Promise.all([
    import("../api/sdk.js"),
    import("../api/client/client.js"),
  ]);
  return new InterceptApi(connectRemote(options));
}

/** A server's client if there is a URL, else an engine in this process, with `local`. It loads only the one. */
export async function connect(options: ConnectOptions, local: Partial<InterceptOptions> = {}): Promise<Intercept> {
  const { url, allowHttp, policy = [] } = options;
  if (url) return clientOf({ url, allowHttp, timeoutMs: local.timeoutMs });
  const { Intercept } = await import("../intercept.js");
  return new Intercept({ policy, ...engineOptionsOf(options), ...local });
}

/** Runs a command on a server or a store. The store must exist, so that a mistyped path is not taken for an empty log. */
export async function withIntercept<T>(
  options: ConnectOptions,
  work: (intercept: Intercept) => Promise<T>,
): Promise<T> {
  const intercept = await connect(options, { storeMustExist: true });
  return work(intercept).finally(() => intercept.close());
}

/** For what only a server can do. */
export async function connectServer({ url, allowHttp }: ConnectOptions): Promise<Administration> {
  if (!url) throw new InterceptError("invalid_input", "Name the server with --url or INTERCEPT_URL.");
  return (await clientOf({ url, allowHttp })).server as Administration;
}
