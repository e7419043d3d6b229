//! A scripted model on loopback, which records what each agent shows it.
//!
//! A script gives each prompt a list of steps. A request plays the next step of the prompt that occurs last in its
//! user messages, so a subagent follows its own list. Nothing depends on timing: whatever has to happen in
//! mid-session is a step.

mod wire;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use tiny_http::{Header, Response, Server};
use wire::Api;

pub enum Step {
    /// Calls a tool. A string as its input makes it one of Codex's custom tools.
    Call { tool: &'static str, input: Value },
    /// The same, and reports a context so full that the client compacts it.
    CallAndOverflow { tool: &'static str, input: Value },
    /// Calls a tool again and again, for as long as the agent's context holds `text`.
    CallWhileSeen { text: &'static str, tool: &'static str, input: Value },
    /// Ends the turn.
    Say(String),
    /// Runs while the client waits for the reply, which is the next step.
    Meanwhile(Box<dyn FnOnce() + Send>),
}

#[derive(Default)]
struct State {
    scripts: Vec<(&'static str, VecDeque<Step>)>,
    /// The body of each request, with the prompt that it belongs to.
    requests: Vec<(&'static str, String)>,
    /// The prompt of an agent whose context is full, until its client has asked for a summary.
    overflowed: Option<&'static str>,
    /// Whether a request without tools plays a step too. Usually it is a client's own, such as for a title.
    answers_without_tools: bool,
    /// The HTTP status with which every request is refused.
    refusal: Option<u16>,
}

pub struct Model {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn start() -> Self {
        let model = Self { server: Server::http("127.0.0.1:0").unwrap().into(), state: Arc::default() };
        let (server, state) = (model.server.clone(), model.state.clone());
        thread::spawn(move || server.incoming_requests().for_each(|request| answer(&state, request)));
        model
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn script(&self, prompt: &'static str, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().unwrap().scripts.push((prompt, steps.into_iter().collect()));
    }

    pub fn answer_requests_without_tools(&self) {
        self.state.lock().unwrap().answers_without_tools = true;
    }

    pub fn refuse_with(&self, status: u16) {
        self.state.lock().unwrap().refusal = Some(status);
    }

    /// How often `text` occurs in each request of the agent that got `prompt`.
    pub fn sightings(&self, prompt: &str, text: &str) -> Vec<usize> {
        let state = self.state.lock().unwrap();
        state
            .requests
            .iter()
            .filter(|(owner, _)| *owner == prompt)
            .map(|(_, body)| body.matches(text).count())
            .collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Anything but a model request is refused. That includes the client's traffic to other hosts, as this is its proxy.
fn answer(state: &Mutex<State>, mut request: tiny_http::Request) {
    let body = Api::at(request.url()).and_then(|api| Some((api, serde_json::from_reader(request.as_reader()).ok()?)));
    let refusal = state.lock().unwrap().refusal;
    let response = match (body, refusal) {
        (Some(_), Some(status)) => Response::from_string(r#"{"error":{"type":"scripted","message":"Refused"}}"#)
            .with_status_code(status)
            .with_header(Header::from_bytes("content-type", "application/json").unwrap())
            .with_header(Header::from_bytes("retry-after-ms", "1").unwrap())
            .with_header(Header::from_bytes("retry-after", "1").unwrap()),
        (Some((api, body)), None) => {
            let step = state.lock().unwrap().next_step(&body).unwrap_or_else(|| Step::Say("Done.".into()));
            let (kind, text) = api.reply(&step, &body);
            Response::from_string(text).with_header(Header::from_bytes("content-type", kind).unwrap())
        }
        (None, _) => Response::from_string("").with_status_code(404),
    };
    // The client may have exited without waiting for a title.
    let _ = request.respond(response);
}

impl State {
    fn next_step(&mut self, body: &Value) -> Option<Step> {
        if let Some(prompt) = self.overflowed.take_if(|_| wire::asks_for_summary(body)) {
            return Some(Step::Say(format!("<summary>\n## Objective\n{prompt}\n</summary>")));
        }
        let said = wire::user_text(body).filter(|_| self.answers_without_tools || !wire::is_aside(body))?;
        let scripts = self.scripts.iter_mut().filter_map(|script| Some((said.rfind(script.0)?, script)));
        let (_, (prompt, steps)) = scripts.max_by_key(|(at, _)| *at)?;
        self.requests.push((prompt, body.to_string()));
        loop {
            match steps.pop_front()? {
                Step::Meanwhile(action) => action(),
                Step::CallWhileSeen { text, tool, input } => {
                    if body.to_string().contains(text) {
                        steps.push_front(Step::CallWhileSeen { text, tool, input: input.clone() });
                        return Some(Step::Call { tool, input });
                    }
                }
                reply @ Step::CallAndOverflow { .. } => {
                    self.overflowed = Some(prompt);
                    return Some(reply);
                }
                reply => return Some(reply),
            }
        }
    }
}
