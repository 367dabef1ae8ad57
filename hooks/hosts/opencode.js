// Installed by firegate. It passes OpenCode's callbacks to `firegate hook opencode` and does what the reply says.
import { spawnSync } from "node:child_process"

const PROGRAM = "firegate"
// In the team's copy, a teammate who has not installed firegate can still read.
const IS_SHARED = true
const READING_TOOLS = ["read", "grep", "glob", "list"]

export const Firegate = async ({ client, directory }) => {
  const ask = (payload) => {
    const input = JSON.stringify({ directory, ...payload })
    const run = spawnSync(PROGRAM, ["hook", "opencode"], { input, encoding: "utf8", timeout: 60000 })
    if (run.status === 0) return JSON.parse(run.stdout)
    if (IS_SHARED && (run.error?.code === "ENOENT" || run.status === 127)) {
      if (READING_TOOLS.includes(payload.input.tool)) return {}
      return { deny: "This project uses firegate, which is not installed here, so only reading is allowed. A person installs it, by the install.sh of a firegate release or by cargo install --locked --path . in its source, and then runs firegate init." }
    }
    return { deny: "firegate did not answer, so this call is refused: a person puts firegate on the PATH and runs firegate doctor." }
  }
  const replies = new Map() // by call
  const contexts = new Map() // by session
  const sentBack = new Set() // sessions
  let settings

  return {
    config: async (config) => {
      settings = config
    },
    "tool.execute.before": async (input, output) => {
      const reply = ask({ input, output, config: settings && { permission: settings.permission, shell: settings.shell } })
      if (reply.deny) throw new Error(reply.deny)
      if (reply.command) output.args.command = reply.command
      replies.set(input.callID, { ...reply, args: output.args })
    },
    "tool.execute.after": async (input, output) => {
      const notes = [replies.get(input.callID)?.context, ask({ input }).context].filter(Boolean)
      replies.delete(input.callID)
      if (notes.length) output.output = [output.output, ...notes].join("\n\n")
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!contexts.has(sessionID)) contexts.set(sessionID, ask({ input: { event: { type: "session.created" } } }).context)
      if (contexts.get(sessionID)) output.system.push(contexts.get(sessionID))
    },
    event: async ({ event }) => {
      const { id, sessionID, permission, tool } = event.properties ?? {}
      if (event.type === "session.compacted") contexts.delete(sessionID)
      const reply = replies.get(tool?.callID)
      // Another plugin may have rewritten a confined command again.
      const isIntact = !reply?.command || reply.command === reply.args.command
      if (event.type === "permission.asked" && reply?.approve?.includes(permission) && isIntact) {
        await client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body: { response: "once" } })
      }
      if (event.type === "session.idle") {
        const { prompt } = ask({ input: { event }, stop_hook_active: sentBack.delete(sessionID) })
        if (!prompt) return
        sentBack.add(sessionID)
        await client.session.promptAsync({ path: { id: sessionID }, body: { parts: [{ type: "text", text: prompt }] } })
      }
    },
  }
}
