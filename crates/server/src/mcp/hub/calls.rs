//! What each of the hub's tools does.

use std::time::Duration;

use forge_app::hub::{self, Asked};
use forge_base::{Problem, json, secrets};
use forge_hub::{
    Access, Closing, Error, Members, NewNote, NewTask, NoteFilter, Origin, Page, Profile, Status, Transaction,
};
use forge_store::Home;
use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use serde_json::{Map, Value, json};

use super::requests::{self, DEFAULT_LIMIT, Format, Request, Response};
use super::sampling::{self, Polled};
use super::{Binding, Session, texts};
use crate::mcp::stdio::Input;

/// A result, before the notice is added.
enum Reply {
    Text(String),
    Json(Value),
    Refused(String),
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let text = texts::refusal(&error);
        // Coming second with an answer is no failure.
        if matches!(error, Error::Closed { .. }) { Self::Text(text) } else { Self::Refused(text) }
    }
}

impl Reply {
    fn of(format: Option<Format>, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) -> Self {
        if format == Some(Format::Json) { Self::Json(json()) } else { Self::Text(text()) }
    }

    fn into_result(self, notice: Option<String>) -> CallToolResult {
        let noticed = |text: String| [text].into_iter().chain(notice.clone()).collect::<Vec<_>>().join(texts::RULE);
        match self {
            Self::Text(text) => CallToolResult::success(vec![ContentBlock::text(noticed(text))]),
            Self::Refused(text) => CallToolResult::error(vec![ContentBlock::text(noticed(text))]),
            Self::Json(mut json) => {
                json["notice"] = notice.into();
                CallToolResult::success(vec![ContentBlock::text(json.to_string())])
            }
        }
    }
}

type Context = RequestContext<RoleServer>;

impl Session {
    /// `request` was read from `arguments`, which are those of `call`.
    pub(crate) async fn call(
        &self,
        request: Result<Request, Problem>,
        arguments: &Map<String, Value>,
        call: &CallToolRequestParams,
        context: &Context,
        input: &Input,
    ) -> CallToolResponse {
        let request = match request {
            Ok(request) => request,
            Err(invalid) => return Reply::Refused(format!("❌ {invalid}")).into_result(None).into(),
        };
        let warning = redaction(arguments);
        let answered = match request {
            Request::Register(given) => self.register(given, warning, context).await,
            Request::Ask(given) => self.ask(given, warning, context).await,
            Request::Inbox(given) => self.inbox(given, context, input).await,
            Request::Pending(given) => match self.sample_pending(&given, call, context).await {
                Ok(Polled::Asking(round)) => return round.into(),
                Ok(Polled::Report(report)) => self.answer(Access::Read, |store| pending(store, given, report)).await,
                Err(error) => Err(error),
            },
            Request::List(given) => self.answer(Access::Read, |store| list(store, given)).await,
            Request::Show(given) => self.answer(Access::Read, |store| show(store, given)).await,
            Request::Notes(given) => self.answer(Access::Read, |store| notes(store, given)).await,
            Request::Responses(given) => self.answer(Access::Read, |store| responses(store, given)).await,
            Request::Post(given) => self.write(post, given, warning).await,
            Request::Broadcast(given) => self.write(broadcast, given, warning).await,
            Request::Clear(given) => self.write(clear, given, warning).await,
            Request::Respond(given) => self.write(respond, given, warning).await,
        };
        match answered {
            Ok(result) => result,
            Err(error @ Error::Busy) => Reply::from(error).into_result(None),
            Err(error) => self.say(error.into()).await,
        }
        .into()
    }

    /// Runs `work`, and ends its reply with what waits for the caller afterwards.
    async fn answer(
        &self,
        access: Access,
        work: impl FnOnce(&Transaction<'_>) -> Result<Reply, Error> + Send + 'static,
    ) -> Result<CallToolResult, Error> {
        let names = self.names();
        self.hub.queue.run(access, move |store| Ok(work(store)?.into_result(notice(store, &names)?))).await
    }

    async fn write<T: Send + 'static>(
        &self,
        change: fn(&Transaction<'_>, T, &Origin) -> Result<String, Error>,
        given: T,
        warning: &'static str,
    ) -> Result<CallToolResult, Error> {
        let origin = self.hub.origin.clone();
        self.answer(Access::Write, move |store| Ok(Reply::Text(change(store, given, &origin)? + warning))).await
    }

    /// For a reply that stands even if the store cannot be read now.
    async fn say(&self, reply: Reply) -> CallToolResult {
        let names = self.names();
        reply
            .into_result(self.hub.queue.run(Access::Read, move |store| notice(store, &names)).await.unwrap_or_default())
    }

    async fn register(
        &self,
        given: requests::Register,
        warning: &'static str,
        context: &Context,
    ) -> Result<CallToolResult, Error> {
        let name = given.name.clone();
        let leaves = given.leave;
        let hub = self.hub.clone();
        let change = move |store: &Transaction<'_>| match given.leave {
            true => leave(store, &given.name, &hub.context.home, &hub.origin),
            false => Ok(Reply::Text(register(store, given)? + warning)),
        };
        let reply = self.hub.queue.run(Access::Write, change).await?;
        if leaves || sampling::is_modern(context) {
            self.hub.bindings().remove(&name);
        } else {
            let binding = Binding {
                session: self.id,
                peer: context.peer.clone(),
                offers_sampling: sampling::is_offered(context),
            };
            self.hub.bindings().insert(name, binding);
        }
        Ok(self.say(reply).await)
    }

    async fn ask(&self, given: requests::Ask, warning: &str, context: &Context) -> Result<CallToolResult, Error> {
        let requests::Ask { target, question, from, deadline_seconds } = given;
        let deadline = deadline_seconds.map(Duration::from_secs);
        let task = NewTask { target, question, from, origin: self.hub.origin.clone(), deadline };
        let Asked { task, target, memory } = hub::ask(&self.hub.context, &self.hub.queue, task).await?;
        // From here on the task is stored, and the asker gets its id whatever else fails.
        let records = memory.as_ref().ok().and_then(Option::as_deref);
        let (task, reason) = self.sample_target(task, &target, records.unwrap_or_default(), context).await;
        let mut text = texts::posted(&task, &reason) + warning;
        if task.status == Status::Pending {
            match (records, &memory) {
                (Some(records), _) => {
                    text += &format!("{}{}", texts::RULE, hub::answer_from_memory(&task.target, records))
                }
                // The cause names the other project's files.
                (None, Err(_)) => text += &format!("{}The target's memory cannot be read now.", texts::RULE),
                (None, Ok(_)) => {}
            }
        }
        Ok(self.say(Reply::Text(text)).await)
    }

    async fn inbox(&self, given: requests::Inbox, context: &Context, input: &Input) -> Result<CallToolResult, Error> {
        let name = match (given.workspace, self.names().as_slice()) {
            (Some(name), _) => name,
            (None, [only]) => only.clone(),
            (None, _) => {
                let text = "❌ `workspace` is missing, and the hub does not know which one you are";
                return Ok(Reply::Refused(text.to_owned()).into_result(None));
            }
        };
        let wait = Duration::from_secs(given.wait_seconds);
        let inbox = hub::inbox(&self.hub.queue, &name, given.peek, wait, || input.is_closed());
        // No message is taken for a caller that would never see it.
        let page = tokio::select! {
            biased;
            () = context.ct.cancelled() => Page { items: Vec::new(), left_out: 0 },
            page = inbox => page?,
        };
        Ok(self.say(Reply::of(given.format, || json!(page), || texts::inbox(&name, &page))).await)
    }
}

/// A caller that is known hears only of its own tasks, and of its unread messages too.
fn notice(store: &Transaction<'_>, names: &[String]) -> Result<Option<String>, Error> {
    let mut pending = store.pending_counts()?;
    pending.retain(|(name, _)| names.is_empty() || names.contains(name));
    let mut unread = Vec::new();
    for name in names {
        unread.push((name.clone(), store.unread_count(name)?));
    }
    unread.retain(|(_, count)| *count > 0);
    Ok(texts::notice(&pending, &unread))
}

/// What to add to a result whose text was stored without a secret.
fn redaction(arguments: &Map<String, Value>) -> &'static str {
    let holds_secret = |value: &Value| json::rewrite_strings(&value.to_string(), &secrets::redact_field).is_some();
    if arguments.values().any(holds_secret) { "\n\nA secret in it was replaced by [REDACTED]." } else { "" }
}

fn register(store: &Transaction<'_>, given: requests::Register) -> Result<String, Error> {
    let requests::Register { name, description, tech_stack, metadata, .. } = given;
    store.register(&name, &Profile { description, tech_stack, metadata })?;
    Ok(format!("✅ Workspace \"{name}\" registered successfully."))
}

fn leave(store: &Transaction<'_>, name: &str, home: &Home, origin: &Origin) -> Result<Reply, Error> {
    if Members::read(home)?.named(name).is_some() {
        return Ok(Reply::Refused(format!("❌ \"{name}\" is a joined project. Its user can run `forge hub leave`.")));
    }
    let closed = store.leave(home, name, origin)?;
    Ok(Reply::Text(format!("✅ Workspace \"{name}\" left the hub; {closed} open task(s) closed.")))
}

fn list(store: &Transaction<'_>, given: requests::List) -> Result<Reply, Error> {
    let page = store.workspaces(given.offset)?;
    Ok(Reply::of(given.format, || json!(page), || texts::workspaces(&page, given.offset)))
}

fn show(store: &Transaction<'_>, given: requests::Show) -> Result<Reply, Error> {
    let workspace = store.workspace(&given.name)?;
    let notes = store.recent_notes(&workspace)?;
    let text = || texts::workspace(&workspace, &notes);
    Ok(Reply::of(given.format, || json!({"workspace": workspace, "notes": notes}), text))
}

fn notes(store: &Transaction<'_>, given: requests::Notes) -> Result<Reply, Error> {
    let filter = NoteFilter {
        tag: given.tag.as_deref(),
        from: given.from.as_deref(),
        limit: given.limit.unwrap_or(DEFAULT_LIMIT.into()) as i64,
        offset: given.offset,
        with_cleared: given.include_cleared,
    };
    let workspace = store.workspace(&given.workspace)?;
    let page = store.notes(&workspace, &filter)?;
    Ok(Reply::of(given.format, || json!(page), || texts::notes(&workspace.name, &page, given.offset)))
}

fn responses(store: &Transaction<'_>, given: requests::Responses) -> Result<Reply, Error> {
    let requests::Responses { from, status, offset, format } = given;
    let page = store.asked(&from, status, offset)?;
    Ok(Reply::of(format, || json!(page), || texts::responses(&from, status, &page, offset)))
}

/// `report` has a line for each task that was sampled.
fn pending(store: &Transaction<'_>, given: requests::Pending, report: Vec<String>) -> Result<Reply, Error> {
    let workspace = store.workspace(&given.workspace)?;
    let page = store.pending(&workspace, given.offset)?;
    let text = || {
        let list = texts::pending(&workspace.name, &page, given.offset);
        if report.is_empty() {
            return list;
        }
        let list = if page.items.is_empty() { "All tasks handled." } else { &list };
        let count = report.len();
        format!("{list}{}🤖 Sampling auto-response processed {count} task(s):\n{}", texts::RULE, report.join("\n"))
    };
    Ok(Reply::of(given.format, || json!({"items": page.items, "left_out": page.left_out, "sampling": report}), text))
}

fn new_note<'a>(given: &'a requests::Note, origin: &'a Origin) -> NewNote<'a> {
    let from = given.from.as_deref().unwrap_or("unknown");
    NewNote { content: &given.content, tag: given.tag.as_deref(), from, origin }
}

fn post(store: &Transaction<'_>, given: requests::Post, origin: &Origin) -> Result<String, Error> {
    store.post(&given.workspace, &new_note(&given.note, origin))?;
    Ok(format!("✅ Note posted to \"{}\".", given.workspace))
}

fn broadcast(store: &Transaction<'_>, given: requests::Broadcast, origin: &Origin) -> Result<String, Error> {
    let excluded: Vec<&str> = given.exclude.iter().map(String::as_str).collect();
    Ok(match store.broadcast(&new_note(&given.note, origin), &excluded)? {
        names if names.is_empty() => "No workspaces to broadcast to.".to_owned(),
        names => format!("✅ Broadcasted to: {}", names.join(", ")),
    })
}

fn clear(store: &Transaction<'_>, given: requests::Clear, _: &Origin) -> Result<String, Error> {
    store.clear_notes(&given.workspace)?;
    Ok(format!("✅ Notes cleared for \"{}\".", given.workspace))
}

fn respond(store: &Transaction<'_>, given: requests::Respond, origin: &Origin) -> Result<String, Error> {
    let status = match given.action {
        None | Some(Response::Answer) => Status::Completed,
        Some(Response::Decline) => Status::Declined,
        Some(Response::Cancel) => Status::Cancelled,
    };
    Ok(texts::closed(&store.close(&given.task_id, &Closing::new(status, &given.response, origin))?))
}
