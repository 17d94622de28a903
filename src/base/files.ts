import { closeSync, fsyncSync, openSync } from "node:fs";
import { chmod, mkdir, open, realpath, rename, stat } from "node:fs/promises";
import { dirname } from "node:path";

/** After a power cut the file is the old one or the new. That takes an fsync of both the file and its folder. */
export async function replaceFile(path: string, content: string): Promise<void> {
  const draft = `${path}.new`;
  {
    await using file = await open(draft, "w", 0o600);
    await file.writeFile(content);
    await file.sync();
  }
  await rename(draft, path);
  await syncFolder(dirname(path));
}

/** The same for a user's file: through a link, and with the rights that it had. */
export async function rewriteFile(path: string, text: string): Promise<void> {
  const real = await realpath(path).catch(() => path);
  const { mode } = await stat(real).catch(() => ({ mode: 0o644 }));
  await mkdir(dirname(real), { recursive: true });
  await replaceFile(real, text);
  await chmod(real, mode);
}

export async function syncFolder(path: string): Promise<void> {
  await using folder = await open(path, "r");
  await folder.sync();
}

/** Makes a file, or a folder's list of names, durable. It blocks, so it isn't for the daemon. */
export function syncPath(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
