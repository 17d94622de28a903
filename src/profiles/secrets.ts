// A config without its secrets. The schema says which keys are secret, so a file that doesn't fit it can't be vouched for.
import { type Document, isAlias, isCollection, isMap, isScalar, isSeq, type Scalar, visit } from "yaml";
import schema from "../../config/config.schema.json";
import { parseYaml } from "../config/syntax.ts";

interface Schema {
  $ref?: string;
  type?: string | string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema | undefined>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  definitions?: Record<string, Schema | undefined>;
  writeOnly?: boolean;
}

const CONFIG = schema as unknown as Schema;
const ANYTHING: Schema = {};
/** A password before its `@`, or a key in its query. */
const ADDRESS_WITH_PASSWORD =
  /(?:\/\/|^)[^\s/:@]*:(?!\/\/|\$\{\w+\}@)(?:[^/]*|\S*)@|\/\/\S*[?&]\w*(?:key|token|secret|password)=(?!\$\{)/i;
const ONLY_VARIABLES = /^(?:Bearer |Basic )?(?:\$\{\w+\}|\{\{ *\w+ *\}\}|[\s:,.()-])*$/;
/** Within headers or a body. */
const HARMLESS = /^(?:true|false|\d{1,3}|(?:application|text)\/[\w.+-]+(?:; *charset=[\w-]+)?)$/;

export interface Cleaned {
  text: string;
  /** What was taken out, by the variable that stands in its place. */
  values: Map<string, string>;
  /** All that the text needs. */
  variables: string[];
}

/**
 * `config.yaml` or a template, with a variable in the place of each secret that is written out. The rest keeps its bytes.
 * Undefined if it has an error that could hide one, such as a misspelt key.
 */
export function withoutSecrets(source: string, template?: string): Cleaned | undefined {
  const document = parseYaml(source);
  const search = new Search(document);
  if (template === undefined) search.visit(document.contents, [CONFIG], []);
  else search.visit(document.contents, within(within([CONFIG], "devices"), template), ["templates", template]);
  if (search.hasErrors) return undefined;
  const isNumber = ({ node, isNested }: Found) => isNested && typeof node.value === "number";
  if (makeBlocksAround(search.found.filter(isNumber), document)) return withoutSecrets(String(document), template);

  const values = new Map<string, string>();
  const cuts = commentCuts(source, document);
  for (const found of search.found) {
    const [from = 0, to = 0] = found.node.range ?? [];
    // A variable named SECRET is blanked out of all output, and a word in a body may be any word.
    let name = `${found.isNested ? "PRIVATE" : "SECRET"}_${found.path.join("_").toUpperCase().replace(/\W/g, "_")}`;
    while (values.has(name)) name += "_";
    values.set(name, (!isNumber(found) && found.node.source) || String(found.node.value));
    const variable = isNumber(found) ? `\${${name}}` : `"\${${name}}"`;
    cuts.push({ from, to: from + source.slice(from, to).trimEnd().length, text: variable });
  }
  const text = withCuts(source, cuts);
  return { text, values, variables: [...new Set(text.match(/(?<=\$\{)\w+(?=\})/g))] };
}

/** The same text but for the secrets in its comments, such as a password that was commented out. */
export function withoutCommentedSecrets(source: string): string {
  return withCuts(source, commentCuts(source, parseYaml(source)));
}

function withCuts(source: string, cuts: ReturnType<typeof commentCuts>): string {
  return cuts
    .sort((a, b) => b.from - a.from)
    .reduce((rest, cut) => rest.slice(0, cut.from) + cut.text + rest.slice(cut.to), source);
}

interface Found {
  node: Scalar;
  path: string[];
  /** It is inside a block that is marked. */
  isNested: boolean;
}

/** Walks a document beside its schema. */
class Search {
  readonly found: Found[] = [];
  hasErrors: boolean;
  /** Aliases can lead in a circle. */
  private readonly visited = new Map<unknown, Set<Schema | boolean | undefined>>();

  constructor(private readonly document: Document) {
    this.hasErrors = document.errors.length + document.warnings.length > 0;
  }

  visit(given: unknown, schemas: Schema[], path: string[], isNested = false): void {
    const node = isAlias(given) ? given.resolve(this.document) : given;
    const choices = choicesOf(schemas);
    const isSecret = isNested || choices.some(({ writeOnly }) => writeOnly);
    const visits = this.visited.getOrInsertComputed(node, () => new Set());
    if (visits.has(isSecret || schemas[0])) return;
    visits.add(isSecret || schemas[0]);
    if (node === undefined || (schemas.length === 0 && !isSecret)) this.hasErrors = true;
    if (isScalar(node)) this.judge({ node, path, isNested }, choices, isSecret);
    if (isSeq(node))
      for (const [at, item] of node.items.entries())
        this.visit(item, path.at(-1) === "<<" ? schemas : within(choices, at), [...path, String(at)], isSecret);
    if (!isMap(node)) return;
    const hasSecret = choices.some(({ properties = {} }) => Object.values(properties).some((one) => one?.writeOnly));
    for (const { key, value } of node.items) {
      const name = (isScalar(key) && key.source) || String(key);
      const inner = name === "<<" ? schemas : within(choices, name);
      // A line that has lost its colon has run into this one.
      const runsOn = isScalar(value) && value.type === "PLAIN" && /^\S+ \w+ \S/.test(String(value.value));
      const isEmpty = value === null || (isScalar(value) && value.value === null && /\s/.test(name));
      if ((inner.length === 0 && !isSecret) || (isEmpty && isSecret) || (hasSecret && runsOn && name !== "body"))
        this.hasErrors = true;
      else this.visit(value, inner, [...path, name], isSecret);
    }
  }

  private judge(found: Found, choices: Schema[], isSecret: boolean): void {
    const { node, isNested } = found;
    const text = String(node.value);
    if (node.value === null || (ONLY_VARIABLES.test(text) && /[${]/.test(text)) || (isNested && HARMLESS.test(text)))
      return;
    const needsBlock = choices.every(({ type }) => type?.includes("object") && !type.includes("string"));
    if (!isSecret && !ADDRESS_WITH_PASSWORD.test(text)) this.hasErrors ||= needsBlock;
    else if (!this.found.some((other) => other.node === node)) this.found.push(found);
  }
}

/** Each shape that a value may have. */
function choicesOf(schemas: readonly Schema[]): Schema[] {
  return schemas.flatMap((one) => {
    const { $ref, anyOf, oneOf, writeOnly } = one;
    const inner = anyOf ?? oneOf ?? ($ref ? [CONFIG.definitions?.[$ref.replace(/.*\//, "")] ?? ANYTHING] : undefined);
    return inner ? choicesOf(inner).map((choice) => (writeOnly ? { ...choice, writeOnly } : choice)) : one;
  });
}

/** The schemas of what stands under a key, or at a place in a list. None if the key is unknown. */
function within(schemas: readonly Schema[], key: string | number): Schema[] {
  return choicesOf(schemas).flatMap(({ type, properties = {}, additionalProperties: others, items }) => {
    if (type === undefined) return ANYTHING;
    if (typeof key === "number") return type.includes("array") ? (items ?? ANYTHING) : [];
    if (Object.hasOwn(properties, key)) return properties[key] ?? [];
    return typeof others === "object" ? others : [];
  });
}

/** A variable is a number only without quotes, and needs quotes inside `{ }`. Gives whether that changed anything. */
function makeBlocksAround(numbers: readonly Found[], document: Document): boolean {
  let hasChanged = false;
  visit(document, {
    Scalar(_, node, parents) {
      const services = numbers.some((one) => one.node === node) ? parents.filter(isCollection) : [];
      for (const collection of services.filter(({ flow }) => flow)) {
        collection.flow = false;
        hasChanged = true;
      }
    },
  });
  return hasChanged;
}

/** A line that is commented out may still have an old secret. */
function commentCuts(source: string, document: Document): { from: number; to: number; text: string }[] {
  const keys = new Set<string>();
  JSON.stringify(CONFIG, (key, value) => {
    if (value?.writeOnly) keys.add(key);
    return value;
  });
  const secret = new RegExp(`\\b(?:${[...keys].join("|")}): *(?!["']?(?:\\$\\{|(?!http)[\\w+]+://[^@]*$))(?=\\S{4})`);
  const texts: [number, number][] = [];
  visit(document, { Scalar: (_, { range }) => void (range && texts.push([range[0], range[1]])) });
  return [...source.matchAll(/#(?=(.*))/g)].flatMap(({ index, 1: comment = "" }) => {
    const match =
      secret.exec(comment) ?? (isInSecretBlock(source, index) ? /^[^:]*: *(?=\S)|^ *(?=\S)/.exec(comment) : null);
    if (!match || texts.some(([from, to]) => index >= from && index < to)) return [];
    const to = index + 1 + comment.length;
    texts.push([index, to]);
    return { from: index + 1 + match.index + match[0].length, to, text: "…" };
  });
}

/** Whether the comment that starts here is indented under `headers:` or `body:`, which may be commented out itself. */
function isInSecretBlock(source: string, at: number): boolean {
  const indentOf = (line: string) => /^[\s#]*/.exec(line)?.[0].length ?? 0;
  const [own = "", ...above] = source.slice(0, `${source}\n`.indexOf("\n", at)).split("\n").reverse();
  const isOpening = (line: string) => /^[\s#]*(?:headers|body):/.test(line);
  if (isOpening(own)) return !/^\s*#/.test(own);
  // A comment on a line of its own may be prose about the next key.
  if (/^\s*#[^:]*$/.test(own)) return false;
  let indent = indentOf(own);
  for (const line of above.filter((one) => /[^\s#]/.test(one))) {
    if (indentOf(line) >= indent) continue;
    if (isOpening(line)) return true;
    indent = indentOf(line);
  }
  return false;
}
