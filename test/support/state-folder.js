// Each test file keeps its high-water marks in a folder of its own, as do the programs that it starts.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, vi } from "vitest";

const folder = mkdtempSync(join(tmpdir(), "intercept-state-"));
process.env.XDG_STATE_HOME = folder;
delete process.env.INTERCEPT_STATE_DIR;
afterAll(() => {
  rmSync(folder, { recursive: true, force: true });
  // The next file may run in the same process.
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});
