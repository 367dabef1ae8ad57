// @ts-check
// Validates each GraphQL operation, and runs each recorded one on the real schema with its recorded
// reply as the data: a wrong variable, a wrong type or a missing value is then a fault.

const { readFileSync } = require("node:fs");
const { buildSchema, executeSync, parse, validate } = require("graphql");

/** @typedef {{path: string, body: {query: string, variables: {}}, reply: {data: {} | null}}} Call */

const SERVICES = { github: "/github", linear: "/linear", gitlab: "/gitlab/api/graphql" };

/** @type {Call[]} */
const calls = [...new Set(readFileSync(process.env.FIREGATE_TRAFFIC ?? "", "utf8").trim().split("\n"))]
  .map((line) => JSON.parse(line));

/**
 * A reply names an object's type only if it is asked to, so it is told from the fields.
 * @type {import("graphql").GraphQLTypeResolver<Record<string, unknown>, unknown>}
 */
function typeResolver(value, _context, info, abstract) {
  const fits = (/** @type {import("graphql").GraphQLObjectType} */ type) =>
    Object.keys(value).every((field) => field in type.getFields());
  const candidates = info.schema.getPossibleTypes(abstract).filter(fits);
  const asked = candidates.find((type) => info.operation.loc?.source.body.includes(`on ${type.name} `));
  const isBare = Object.keys(value).length === 0;
  return String(value.__typename ?? (isBare ? candidates[0] : (asked ?? candidates[0])));
}

for (const [service, path] of Object.entries(SERVICES)) {
  const variable = `${service.toUpperCase()}_SCHEMA`;
  const file = process.env[variable];
  if (!file) {
    console.log(`${service}: not checked, since ${variable} names no schema`);
    continue;
  }
  const schema = buildSchema(readFileSync(file, "utf8"), { assumeValid: true });
  // Split as the client does. The first paragraph is a comment.
  const operations = readFileSync(`src/tracker/${service}/operations.graphql`, "utf8").split("\n\n").slice(1);
  const faults = new Set(operations.flatMap((text) => validate(schema, parse(text))).map((error) => error.message));
  const answered = calls.filter((call) => call.path === path && call.reply.data);
  for (const { body, reply } of answered) {
    const document = parse(body.query);
    const result = executeSync({ schema, document, rootValue: reply.data, variableValues: body.variables, typeResolver });
    result.errors?.forEach((error) => faults.add(error.message));
  }
  faults.forEach((fault) => console.error(`${service}: ${fault}`));
  console.log(`${service}: ${operations.length} operations, ${answered.length} exchanges, ${faults.size} faults`);
  if (faults.size || !answered.length) process.exitCode = 1;
}
