// The folder that downloads go to, and the files that this session put there.
import { posix } from "node:path";
import type { Target } from "../../tools/action.js";
import { resolvePath } from "../../tools/paths.js";
import type { Scene } from "./evidence.js";

const USUAL_FOLDER = /^(?:~|\/(?:home|users)\/[\w-]+)?\/downloads\/?$/i;

/** Where a download goes, or the file that one of this session's brought. Its name is an outsider's, so its folder must fit too. */
export function isDownload({ action, session }: Scene, { value }: Target): boolean {
  if (action.name === "download")
    return [value, ...(/^[\w-][\w .-]*$/.test(posix.basename(value)) ? [posix.dirname(value)] : [])].some((path) =>
      USUAL_FOLDER.test(path),
    );
  const resolve = (path: string) => resolvePath(path, session.cwd ?? session.folder) ?? path;
  return (session.listings ?? []).some(({ download }) => {
    const isItsFolder = (path: string) =>
      download?.folder === undefined ? USUAL_FOLDER.test(path) : resolve(path) === resolve(download.folder);
    const isItsFile = download?.files.includes(posix.basename(value)) && isItsFolder(posix.dirname(value));
    return isItsFile === true || (download !== undefined && action.name === undefined && isItsFolder(value));
  });
}
