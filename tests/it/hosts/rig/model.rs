//! A model on the loopback interface that makes a script's tool calls, one a turn.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::ToolCall;

pub(super) struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Model {
    pub fn serve(script: Vec<ToolCall>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model = Self { server: server.clone(), requests: Arc::default() };
        let requests = model.requests.clone();
        thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let mut requests = requests.lock().unwrap();
                // Side requests, such as those for a title, offer no tools.
                let is_turn = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
                let call =
                    script.get(requests.len()).filter(|call| is_turn && !call.tool.is_empty());
                let call = call.map(|call| with_plan_file(call, &body));
                let call = call.as_ref();
                let id = format!("call_{}", requests.len());
                let url = request.url();
                let events = match url.split('?').next().unwrap() {
                    "/v1/messages" => messages(call, &id),
                    "/v1/responses" => responses(call, &id),
                    "/v1/chat/completions" => chat(call, &id),
                    path if path.ends_with(":streamGenerateContent") => generate_content(call),
                    _ => {
                        request.respond(Response::empty(404)).ok();
                        continue;
                    }
                };
                requests.extend(is_turn.then_some(body));
                let stream = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
                request.respond(Response::from_string(events).with_header(stream)).ok();
            }
        });
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// The body of each turn's request.
    pub fn finish(self) -> Vec<Value> {
        self.server.unblock();
        self.requests.lock().unwrap().clone()
    }
}

/// Claude Code names the plan's file at random, and tells the model. `{plan}` stands for it.
fn with_plan_file(call: &ToolCall, request: &Value) -> ToolCall {
    let mut call = call.clone();
    if call.input["file_path"] == "{plan}" {
        let file = regex::Regex::new(r"/[^\s\\]+/plans/[\w-]+\.md").unwrap();
        call.input["file_path"] = file.find(&request.to_string()).unwrap().as_str().into();
    }
    call
}

fn events(events: impl IntoIterator<Item = Value>) -> String {
    let frame = |event: Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    events.into_iter().map(frame).collect()
}

/// Anthropic's Messages API.
fn messages(call: Option<&ToolCall>, id: &str) -> String {
    let (block, delta, stop) = match call {
        Some(call) => (
            json!({"type": "tool_use", "id": id, "name": call.tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": id, "type": "message", "role": "assistant", "model": "m", "content": [],
        "usage": usage
    });
    events([
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

/// OpenAI's Responses API.
fn responses(call: Option<&ToolCall>, id: &str) -> String {
    let item = match call {
        Some(ToolCall { tool, input: Value::String(text) }) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": tool, "input": text})
        }
        Some(ToolCall { tool, input }) => {
            json!({
                "type": "function_call", "call_id": id, "name": tool, "arguments": input.to_string()
            })
        }
        None => {
            json!({
                "type": "message", "role": "assistant",
                "content": [{"type": "output_text", "text": "Done."}]
            })
        }
    };
    events([
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ])
}

/// OpenAI's Chat Completions API.
fn chat(call: Option<&ToolCall>, id: &str) -> String {
    let (delta, finish) = match call {
        Some(call) => {
            let function = json!({"name": call.tool, "arguments": call.input.to_string()});
            let calls = json!([{"index": 0, "id": id, "type": "function", "function": function}]);
            (json!({"role": "assistant", "tool_calls": calls}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "Done."}), "stop"),
    };
    let chunk = |choice| {
        json!({
            "id": id, "object": "chat.completion.chunk", "created": 0, "model": "m",
            "choices": [choice]
        })
    };
    let choices = [
        json!({"index": 0, "delta": delta}),
        json!({"index": 0, "delta": {}, "finish_reason": finish}),
    ];
    events(choices.map(chunk)) + "data: [DONE]\n\n"
}

/// Google's Gemini API.
fn generate_content(call: Option<&ToolCall>) -> String {
    let part = call.map_or(
        json!({"text": "Done."}),
        |call| json!({"functionCall": {"name": call.tool, "args": call.input}}),
    );
    events([json!({
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]
    })])
}
