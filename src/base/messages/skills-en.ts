/** Of skills, their tools and the processes that those run in, and of memory. */
export const skillsEn = {
  noSkill: (name: string) => `There is no skill named ${name}.`,
  skillBroken: (name: string, cause: string) => `The skill ${name} is broken. ${cause}`,
  skillNotAllowed: "agent.tools doesn't name it.",
  skillNeedsTools: (tools: readonly string[]) => `It needs tools that this site hasn't: ${tools.join(", ")}.`,
  skillNeedsSecrets: (names: readonly string[]) =>
    `It needs ${names.join(", ")} in the environment, or in the home's .env.`,
  skillNotForLinux: (platforms: readonly string[]) => `It is for ${platforms.join(" and ")}, not Linux.`,
  skillNameTaken: (folder: string, name: string) => `${folder}: Another skill has the name ${name}.`,
  skillEdited: (folder: string) =>
    `${folder} has changed since it was installed. To accept that, run \`hermes-edge skills install ${folder}\`.`,
  skillReadOnly: (name: string, origin: "bundled" | "installed") =>
    `${name} is ${origin}, so it can't be changed. Choose another name.`,
  proposingSkill: (name: string) => `propose the skill ${name}`,
  skillDraftMisnamed: (name: string) => `The proposal's text isn't that of ${name}.`,
  skillDraftOutdated: "The skill has changed since this was drafted. Reject it.",
  skillSaved: (file: string) => `Saved ${file}.`,

  skillFileMissing: (file: string) => `There is no ${file}.`,
  skillProposal: "The proposal",
  skillWithoutFrontMatter: (file: string) => `${file}:1: It must begin with front matter between two lines of ---.`,
  skillWithoutDescription: (file: string) => `${file}:2: It needs a description: what it does, and when to use it.`,
  skillMisnamed: (file: string) => `${file}:2: Its name must be 1 to 64 lower-case letters, digits and hyphens.`,
  skillTooLarge: (folder: string, files: number) => `${folder} has more than ${files} files, or 4 MiB.`,
  skillHasLink: (path: string) => `${path} is a link or a device, which a shared skill may not have.`,
  skillLockUnreadable: (file: string) => `${file} can't be read. Delete it, and install those skills again.`,

  toolsNotExported: "Its default export must be a function that gives a list of tools, each with a run function.",
  toolGone: (name: string) => `It no longer has ${name}.`,
  toolStillLoading: "A tool has no context while it loads.",
  toolMisdeclared: (file: string, place: number, key: string, fault: string) =>
    `${file}: ${key} of tool ${place} ${fault}`,
  toolWritesWithoutRisk: (file: string, name: string) => `${file}: ${name} has writes, so its risk can't be none.`,
  toolNotAllowed: (name: string) => `agent.tools doesn't allow ${name}.`,
  toolNotOfSite: (name: string) => `agent.tools names ${name}, which is no tool or skill of this site.`,
  toolNameTaken: (file: string, name: string) => `${file}: Another tool has the name ${name}.`,
  toolWriteUndeclared: (tool: string, point: string) => `${tool} doesn't have ${point} in its writes.`,
  toolMisusedContext: (method: string, given: string) => `It called ${method} with ${given}, which that doesn't take.`,
  toolEnded: "Its tool has ended.",
  toolsBusy: (most: number) => `${most} tools are running already. Try again in a moment.`,
  toolNotStarted: (program: string, cause: string) => `Can't start ${program}: ${cause}`,
  toolTimedOut: (seconds: number) => `It took longer than ${seconds} s, and was ended.`,
  toolOverMemory: (limitMb: number) => `It used more than ${limitMb} MiB (skills.memory_limit_mb), and was ended.`,
  toolOverOutput: (chars: number) => `It gave more than ${chars} characters of output, and was ended.`,
  toolOverAsks: (most: number) => `It used its context more than ${most} times in one call.`,
  toolGarbled: "It wrote something that isn't a reply.",
  toolDied: (signal: string | number | null, status: number | null, printed: string) =>
    `Its process ended with ${signal ?? `status ${status}`}, and no result. ${printed}`.trim(),

  pathDenied: (path: string) => `${path} is outside the folder of files, or on its deny-list.`,
  pathIsLink: (path: string) => `${path} is a link or a device.`,
  pathIsFolder: (path: string) => `${path} is a folder.`,
  pathIsNoFolder: (path: string) => `There is no folder ${path}.`,
  pathIsNoFile: (path: string) => `There is no file ${path}.`,
  pathIsNoText: (path: string) => `${path} isn't UTF-8 text.`,
  filesFolderFull: (most: number) => `The folder of files has ${most} entries already.`,
  programNotAllowed: (allowed: readonly string[]) =>
    `That isn't allowed. These are: ${allowed.join(", ") || "none (skills.commands.allow)"}.`,
  programFailed: (program: string, status: number, output: string) =>
    `${program} ended with status ${status}. ${output}`,
  hostNotAllowed: (allowed: readonly string[]) =>
    `That host isn't allowed. These are: ${allowed.join(", ") || "none (skills.http.hosts)"}.`,
  urlUnreachable: (url: string, cause: string) => `Can't reach ${url}: ${cause}`,

  embeddingLate: "it didn't answer in time",
};
