import type { IncomingMessage } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { Logger } from "pino";
import * as z from "zod";
import type { Decision } from "../decision/decision.js";
import { InterceptError } from "../decision/errors.js";
import { readInput } from "../api/input.js";
import { API_HEADER, API_VERSION, HttpError, STATUS_OF } from "../api/client/transport.js";
import { merged } from "../decision/merged.js";
import { reason } from "../decision/reason.js";
import { refuseRepeatedKeys } from "../policy/repeated-keys.js";
import { newRecordId } from "../store/audit-log.js";
import { StoreFault } from "../store/connection.js";
import { parseBody } from "./body.js";
import { mountConsole } from "./console-files.js";
import { publicChecks } from "./health.js";
import { type App, type HttpContext } from "./http.js";
import { FairQueue } from "./limits.js";
import { ROUTES } from "./routes/index.js";
import type { Route, Services } from "./route.js";
import { handleInScope, isAgent } from "./scope.js";

const HEADERS = { [API_HEADER]: API_VERSION, "cache-control": "no-store", "x-content-type-options": "nosniff" };
const JSON_HEADERS = { ...HEADERS, "content-type": "application/json" };

/** All that is logged of a request. None of it is the caller's own text. */
interface LogLine {
  route: string;
  credential?: string;
  decision?: string;
  evaluationId?: string;
  error?: string;
  stack?: string[];
}

/** Straight to the socket: a `Response` and its `Headers` would cost more than all the checks of a request. */
function sendJson({ env: { outgoing } }: HttpContext, status: number, json: unknown): Response {
  const body = Buffer.from(JSON.stringify(json));
  outgoing.writeHead(status, { "content-length": body.length, ...JSON_HEADERS }).end(body);
  return RESPONSE_ALREADY_SENT;
}

function sendError(http: HttpContext, error: unknown, line?: LogLine): Response {
  const known = error instanceof InterceptError ? error : new HttpError(500, "unavailable", "The server failed.");
  const status = known instanceof HttpError ? known.status : STATUS_OF[known.code];
  if (line) line.error = known.code;
  // The message of an error that we did not expect could quote anything, so only its place is kept.
  if (line && known !== error && error instanceof Error) {
    line.stack = error.stack?.slice(String(error).length).trim().split(/\n\s*/);
  }
  if (status === 401) http.env.outgoing.setHeader("www-authenticate", "Bearer");
  if (status === 429) http.env.outgoing.setHeader("retry-after", "1");
  return sendJson(http, status, { error: { code: known.code, message: known.message } });
}

/** A query is all text, so the route's schema says which fields are numbers. */
function queryReader({ input }: Route): (http: HttpContext) => object {
  const numeric = Object.entries(z.toJSONSchema(input, { io: "input", unrepresentable: "any" }).properties ?? {})
    .filter(([, field]) => typeof field === "object" && (field.type === "number" || field.type === "integer"))
    .map(([name]) => name);
  return (http) =>
    Object.fromEntries(
      Object.entries(http.req.query()).map(([name, text]) => [name, text && numeric.includes(name) ? +text : text]),
    );
}

/** `track` is given each request's work, which goes on even if its client leaves. */
export function createApp(
  services: Services,
  log: Logger,
  track: (work: Promise<unknown>, request: IncomingMessage) => void,
): App {
  const { access, metrics, closing, engine } = services;
  const app: App = new Hono();
  const queue = new FairQueue();
  const requireOpen = () => {
    if (closing.aborted) throw new InterceptError("unavailable", "The server is shutting down.");
  };

  for (const route of ROUTES) {
    const { method, path, roles, input, longLived = false, maxBytes, replyField, mediaType } = route;
    const queryOf = method === "GET" ? queryReader(route) : undefined;

    const answer = async (http: HttpContext, line: LogLine): Promise<object> => {
      requireOpen();
      const token = access.tokenOf(http);
      line.credential = token.credentialId;
      let release = access.admit(token, longLived);
      let endTurn: (() => void) | undefined;
      try {
        let credential = await access.credentialOf(token);
        if (!credential.roles.some((role) => roles.includes(role))) {
          throw new InterceptError("forbidden", `This needs a key with the role ${roles.join(" or ")}.`);
        }
        const hasQuota = route.costly && isAgent(credential);
        if (hasQuota) {
          endTurn = await queue.take(credential.id);
          requireOpen();
        }
        let given = queryOf?.(http);
        if (!given) {
          const { incoming } = http.env;
          const arrived = incoming.complete;
          const body = await access.bodyOf(token, incoming, maxBytes);
          if (hasQuota) access.chargeStorage(token, body.length);
          // A request that waited, or held its body back, must not carry an old binding or a revoked key past the change.
          if (!arrived || hasQuota) credential = await access.credentialOf(token);
          given = parseBody(body);
          if (route.uniqueKeys) refuseRepeatedKeys(body.toString(), "The request");
        }
        const request = readInput(input, { ...given, ...http.req.param() }, "request");
        const output = await handleInScope(route, request, { credential, token, http, ...services });
        const result = replyField ? { [replyField]: output } : (output ?? {});
        if (mediaType === "text/event-stream" && !http.env.outgoing.destroyed) {
          http.env.outgoing.once("close", release);
          release = () => {};
        }
        if (route.decides) {
          const { decision, evaluationId } = result as Decision;
          metrics.decision(result as Decision);
          Object.assign(line, { decision, evaluationId });
        }
        return result;
      } catch (error) {
        // The client makes a block of this, and the engine never saw the request.
        if (route.decides && error instanceof StoreFault) {
          const blocked = { evaluationId: newRecordId(), reasons: [reason(error.reasonCode, error.message)] };
          engine.store.events.emit("unrecorded", blocked);
        }
        throw error;
      } finally {
        release();
        endTurn?.();
      }
    };

    const serve = async (http: HttpContext) => {
      const start = performance.now();
      const line: LogLine = { route: `${method} ${path}` };
      const { outgoing } = http.env;
      const response = await answer(http, line)
        .finally(() => {
          if (closing.aborted) outgoing.shouldKeepAlive = false;
        })
        .then((result) => (mediaType ? withHeaders(result as Response) : sendJson(http, 200, result)))
        .catch((error: unknown) => sendError(http, error, line));
      const [status, ms] = [outgoing.statusCode, performance.now() - start];
      metrics.request(line.route, status, ms / 1000);
      // A flood is counted, and does not fill the disk.
      const anonymous = status === 401 && !line.credential && !http.env.incoming.headers.authorization;
      const level = status === 429 || anonymous ? "debug" : status >= 500 ? "error" : "info";
      log[level](merged(line, { status, ms: Math.round(ms) }), "request");
      return response;
    };
    app.on(method, path, (http) => {
      const work = serve(http);
      track(work, http.env.incoming);
      return work;
    });
  }

  for (const [path, check] of Object.entries(publicChecks(engine))) {
    app.get(path, async (http) => {
      const result = closing.aborted ? { ok: false } : await check();
      return sendJson(http, result.ok ? 200 : 503, result);
    });
  }
  mountConsole(app);
  app.notFound((http) => sendError(http, new InterceptError("not_found", "There is no such route.")));
  app.onError((error, http) => sendError(http, error));
  return app;
}

function withHeaders(response: Response): Response {
  for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
  return response;
}
