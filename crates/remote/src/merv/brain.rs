//! The tools of Merv's server, over MCP's streamable HTTP.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sunaba_backend::{Cancel, Error, ErrorKind, Result};

use crate::http::{Endpoint, Failure, Response, field, unreadable};
use crate::runtime::Patience;

pub(super) const NAME: &str = "Merv";
/// A request for a machine blocks for about 45 s.
const CALL_TIME: Duration = Duration::from_secs(120);
const METHOD_NOT_FOUND: i64 = -32601;

pub(super) struct Brain {
    endpoint: Endpoint,
    pub project: Option<String>,
    agent: Mutex<Option<String>>,
}

impl Brain {
    pub fn new(endpoint: Endpoint, project: Option<String>, agent: Option<String>) -> Self {
        Self { endpoint, project, agent: Mutex::new(agent) }
    }

    pub fn base(&self) -> &str {
        self.endpoint.base().as_str().trim_end_matches('/')
    }

    /// Calls a sandbox tool that is safe to repeat.
    pub fn ask(&self, tool: &str, arguments: Value) -> Result<Value> {
        Ok(self.sandbox_tool(tool, arguments, true, &Cancel::new())?)
    }

    pub fn sandbox_tool(
        &self,
        tool: &str,
        mut arguments: Value,
        repeatable: bool,
        cancel: &Cancel,
    ) -> Result<Value, Failure> {
        let Some(project) = &self.project else {
            let known = self
                .projects()?
                .iter()
                .map(|project| format!("{} ({})", project["id"], project["name"]))
                .collect::<Vec<_>>();
            let hint = format!("This key's projects are: {}.", known.join(", "));
            return Err(Error::validation("Merv needs 'projectId'").with_hint(hint).into());
        };
        arguments["project_id"] = json!(project);
        match self.as_agent(tool, arguments, repeatable, cancel) {
            // An unknown project is `not_found` too, and must not pass for a machine that has ended.
            Err(failure) if failure.error.kind == ErrorKind::NotFound => {
                let projects = self.projects().map_err(|error| Error { kind: ErrorKind::Api, ..error })?;
                if projects.iter().any(|known| known["id"] == *project) {
                    return Err(failure);
                }
                let error = Error::new(ErrorKind::Permission, format!("Merv has no project {project} for this key"));
                Err(error.with_hint("Check `projectId`. provider().projects() lists them.").into())
            }
            answer => answer,
        }
    }

    pub fn projects(&self) -> Result<Vec<Value>> {
        crate::http::array(
            NAME,
            self.as_agent("project", json!({ "action": "list" }), true, &Cancel::new())?["projects"].take(),
        )
    }

    /// Fails for the later servers, which have replaced `merv_run` and plain SSH keys, and then these tools altogether.
    pub fn check_generation(&self) -> Result<()> {
        let tools = self.rpc("tools/list", json!({}), true, &Cancel::new())?;
        let has = |name: &str| tools["tools"].as_array().into_iter().flatten().any(|tool| tool["name"] == name);
        if !["agent.hello", "sandbox.request", "sandbox.get", "sandbox.release"].into_iter().all(has) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "this Merv server is the rewrite, which lacks the tools by which sunaba rents, lists and releases machines",
            )
            .with_hint("Use its own tools, or set `baseUrl` to a server that has merv_run."));
        }
        if has("sandbox.run") { Err(newer_generation()) } else { Ok(()) }
    }

    /// Puts a server that we cannot drive in place of whatever it said about a call.
    fn explain(&self, failure: Failure) -> Failure {
        let is_refusal = !matches!(failure.error.kind, ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Auth);
        match is_refusal.then(|| self.check_generation()) {
            Some(Err(error)) if error.kind == ErrorKind::Unsupported => error.into(),
            _ => failure,
        }
    }

    fn as_agent(&self, tool: &str, mut arguments: Value, repeatable: bool, cancel: &Cancel) -> Result<Value, Failure> {
        arguments["agent_id"] = self.agent()?.into();
        match self.tool(tool, &arguments, repeatable, cancel) {
            // The call was refused, so it can be sent again.
            Err(failure) if failure.body["error"]["data"]["error_code"] == "agent_id_unknown" => {
                *self.agent.lock() = None;
                arguments["agent_id"] = self.agent()?.into();
                self.tool(tool, &arguments, repeatable, cancel)
            }
            // With an `agentId`, this is the first that we hear of the server.
            Err(failure) if failure.body["error"]["code"] == METHOD_NOT_FOUND => Err(self.explain(failure)),
            result => result,
        }
    }

    fn agent(&self) -> Result<String> {
        let mut agent = self.agent.lock();
        if let Some(agent) = &*agent {
            return Ok(agent.clone());
        }
        let hello = self.tool("agent.hello", &json!({}), true, &Cancel::new());
        let hello = hello.map_err(|failure| self.explain(failure))?;
        Ok(agent.insert(field(NAME, &hello, "agent_id")?.to_owned()).clone())
    }

    fn tool(&self, tool: &str, arguments: &Value, repeatable: bool, cancel: &Cancel) -> Result<Value, Failure> {
        let mut result = self.rpc("tools/call", json!({ "name": tool, "arguments": arguments }), repeatable, cancel)?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        let answer = Some(result["structuredContent"].take())
            .filter(Value::is_object)
            .or_else(|| serde_json::from_str(&text).ok());
        let answer = answer.filter(|answer| answer.is_object() && result["isError"] != true);
        answer.ok_or_else(|| Failure::maybe_done(unreadable(NAME, &format!("no result for {tool}: {text}"))))
    }

    fn rpc(&self, method: &str, params: Value, repeatable: bool, cancel: &Cancel) -> Result<Value, Failure> {
        let request = self
            .endpoint
            .post(&["mcp"])
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2025-06-18");
        let request = request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let sent = request.repeatable(repeatable).patience(Patience::new(cancel, Some(CALL_TIME))).attempts(reply);
        let mut reply = sent.map_err(|mut failure| {
            // Here 404 is about the project or the address. It must not pass for a machine that is gone.
            if failure.error.kind == ErrorKind::NotFound {
                failure.error = Error { kind: ErrorKind::Permission, ..failure.error }
                    .with_hint("Check `projectId` and `baseUrl`.");
            }
            failure
        })?;
        let error = &reply["error"];
        if error.is_null() {
            return Ok(reply["result"].take());
        }
        let kind = match (error["data"]["error_code"].as_str(), error["code"].as_i64()) {
            (Some("not_found"), _) => ErrorKind::NotFound,
            (Some("permission_denied"), _) => ErrorKind::Permission,
            (_, Some(-32602)) => ErrorKind::Validation,
            _ => ErrorKind::Api,
        };
        let error =
            Error::new(kind, format!("Merv refused: {}", error["message"].as_str().unwrap_or("no reason was given")));
        Err(Failure { error, maybe_done: kind == ErrorKind::Api, status: None, body: Box::new(reply) })
    }
}

pub(super) fn newer_generation() -> Error {
    Error::new(
        ErrorKind::Unsupported,
        "this Merv server is of the newer generation (sandbox.run, SSH certificates), which sunaba cannot drive",
    )
    .with_hint("Use its own tools, or a server that still has merv_run.")
}

fn reply(mut response: Response) -> Result<Value> {
    if !response.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream")) {
        return response.json();
    }
    response.patience = response.patience.at_most(CALL_TIME);
    reply_in_events(&response.text()?)
        .ok_or_else(|| Error::new(ErrorKind::Network, "Merv's stream ended before its answer"))
}

/// Skips comments and progress notifications.
fn reply_in_events(stream: &str) -> Option<Value> {
    stream.replace("\r\n", "\n").split("\n\n").find_map(|event| {
        let data: Vec<&str> = event.lines().filter_map(|line| line.strip_prefix("data:")).collect();
        serde_json::from_str::<Value>(&data.join("\n"))
            .ok()
            .filter(|message| message.get("result").or(message.get("error")).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_answer_counts() {
        let stream = ": ping\r\n\r\ndata: {\"method\":\"notifications/progress\"}\r\n\r\nevent: message\r\ndata: {\"result\":\r\ndata: {}}";
        assert_eq!(reply_in_events(stream), Some(json!({ "result": {} })));
        assert!((0..stream.len()).all(|cut| reply_in_events(&stream[..cut]).is_none()));
    }
}
