//! What each of the hub's tools does.

use std::time::Duration;

use forge_app::hub::{self, Asked};
use forge_base::schema::Arguments;
use forge_base::{json, secrets};
use forge_hub::{
    Access, Closing, Error, Members, NewNote, NewTask, NoteFilter, Origin, Page, Profile, Status, Transaction,
};
use forge_store::{Home, Options};
use rmcp::RoleServer;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::sampling::{self, Polled};
use super::tools::{Tool, Verb};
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
    fn of(given: &Arguments, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) -> Self {
        if given.text("format") == Some("json") { Self::Json(json()) } else { Self::Text(text()) }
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

type WorkStatus = Box<dyn FnOnce(&Transaction<'_>) -> Result<Reply, Error> + Send>;
type Context = RequestContext<RoleServer>;

impl Session {
    pub(crate) async fn call(
        &self,
        tool: &Tool,
        mut request: CallToolRequestParams,
        context: &Context,
        input: &Input,
    ) -> CallToolResponse {
        let origin = self.hub.origin.clone();
        let given = match tool.check(request.arguments.take().unwrap_or_default(), origin.project.as_deref()) {
            Ok(given) => given,
            Err(invalid) => return Reply::Refused(format!("❌ {invalid}")).into_result(None).into(),
        };
        let (verb, home) = (tool.verb, self.hub.config.home.clone());
        let answered = match verb {
            Verb::Register => self.register(given, home, context).await,
            Verb::Ask => self.ask(given, context).await,
            Verb::Inbox => self.inbox(given, context, input).await,
            Verb::Pending => match self.sample_pending(&given, &request, context).await {
                Ok(Polled::Asking(round)) => return round.into(),
                Ok(Polled::Report(report)) => {
                    self.answer(Access::Read, Box::new(move |store| pending(store, &given, report))).await
                }
                Err(error) => Err(error),
            },
            Verb::List | Verb::Show | Verb::Notes | Verb::Responses => {
                self.answer(Access::Read, Box::new(move |store| read(store, verb, &given))).await
            }
            Verb::Post | Verb::Broadcast | Verb::Clear | Verb::Respond => {
                self.answer(Access::Write, Box::new(move |store| write(store, verb, &given, &origin))).await
            }
        };
        match answered {
            Ok(result) => result,
            Err(error @ Error::Busy) => Reply::from(error).into_result(None),
            Err(error) => self.say(error.into()).await,
        }
        .into()
    }

    /// Runs `work`, and ends its reply with what waits for the caller afterwards.
    async fn answer(&self, access: Access, work: WorkStatus) -> Result<CallToolResult, Error> {
        let names = self.names();
        self.hub.queue.run(access, move |store| Ok(work(store)?.into_result(notice(store, &names)?))).await
    }

    /// For a reply that stands even if the store cannot be read now.
    async fn say(&self, reply: Reply) -> CallToolResult {
        let names = self.names();
        reply
            .into_result(self.hub.queue.run(Access::Read, move |store| notice(store, &names)).await.unwrap_or_default())
    }

    async fn register(&self, given: Arguments, home: Home, context: &Context) -> Result<CallToolResult, Error> {
        let (name, leaves, origin) = (given.required("name").to_owned(), given.flag("leave"), self.hub.origin.clone());
        let reply = self.hub.queue.run(Access::Write, move |store| register(store, &given, &home, &origin)).await?;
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

    async fn ask(&self, given: Arguments, context: &Context) -> Result<CallToolResult, Error> {
        let task = NewTask {
            target: given.required("target").to_owned(),
            question: given.required("question").to_owned(),
            from: given.required("from").to_owned(),
            origin: self.hub.origin.clone(),
            deadline: given.number("deadline_seconds").map(|seconds| Duration::from_secs(seconds as u64)),
        };
        let Asked { task, target, memory } =
            hub::ask(&self.hub.config.place(Options::default()), &self.hub.queue, task).await?;
        // From here on the task is stored, and the asker gets its id whatever else fails.
        let records = memory.as_ref().ok().and_then(Option::as_deref);
        let (task, reason) = self.sample_target(task, &target, records.unwrap_or_default(), context).await;
        let mut text = texts::posted(&task, &reason) + redaction(&given);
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

    async fn inbox(&self, given: Arguments, context: &Context, input: &Input) -> Result<CallToolResult, Error> {
        let name = match (given.text("workspace"), self.names().as_slice()) {
            (Some(name), _) => name.to_owned(),
            (None, [only]) => only.clone(),
            (None, _) => {
                let text = "❌ `workspace` is missing, and the hub does not know which one you are";
                return Ok(Reply::Refused(text.to_owned()).into_result(None));
            }
        };
        let wait = Duration::from_secs(given.number("wait_seconds").unwrap_or(0) as u64);
        let inbox = hub::inbox(&self.hub.queue, &name, given.flag("peek"), wait, || input.is_closed());
        // No message is taken for a caller that would never see it.
        let page = tokio::select! {
            biased;
            () = context.ct.cancelled() => Page { items: Vec::new(), left_out: 0 },
            page = inbox => page?,
        };
        Ok(self.say(Reply::of(&given, || json!(page), || texts::inbox(&name, &page))).await)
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
fn redaction(given: &Arguments) -> &'static str {
    let holds_secret = |value: &Value| json::rewrite_strings(&value.to_string(), &secrets::redact_field).is_some();
    if given.names().filter_map(|name| given.get(name)).any(holds_secret) {
        "\n\nA secret in it was replaced by [REDACTED]."
    } else {
        ""
    }
}

fn register(store: &Transaction<'_>, given: &Arguments, home: &Home, origin: &Origin) -> Result<Reply, Error> {
    let name = given.required("name");
    if given.flag("leave") {
        if Members::read(home)?.named(name).is_some() {
            return Ok(Reply::Refused(format!(
                "❌ \"{name}\" is a joined project. Its user can run `forge hub leave`."
            )));
        }
        let closed = store.leave(home, name, origin)?;
        return Ok(Reply::Text(format!("✅ Workspace \"{name}\" left the hub; {closed} open task(s) closed.")));
    }
    let pairs = given.get("metadata").and_then(Value::as_object).into_iter().flatten();
    let profile = Profile {
        description: given.required("description").to_owned(),
        tech_stack: given.texts("tech_stack").into_iter().map(str::to_owned).collect(),
        metadata: pairs.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect(),
    };
    store.register(name, &profile)?;
    Ok(Reply::Text(format!("✅ Workspace \"{name}\" registered successfully.{}", redaction(given))))
}

fn read(store: &Transaction<'_>, verb: Verb, given: &Arguments) -> Result<Reply, Error> {
    let offset = given.number("offset").unwrap_or(0);
    Ok(match verb {
        Verb::Show => {
            let workspace = store.workspace(given.required("name"))?;
            let notes = store.recent_notes(&workspace)?;
            Reply::of(
                given,
                || json!({"workspace": workspace, "notes": notes}),
                || texts::workspace(&workspace, &notes),
            )
        }
        Verb::Notes => {
            let filter = NoteFilter {
                tag: given.text("tag"),
                from: given.text("from"),
                limit: given.get("limit").and_then(Value::as_i64).unwrap_or_default(),
                offset,
                with_cleared: given.flag("include_cleared"),
            };
            let workspace = store.workspace(given.required("workspace"))?;
            let page = store.notes(&workspace, &filter)?;
            Reply::of(given, || json!(page), || texts::notes(&workspace.name, &page, offset))
        }
        Verb::Responses => {
            let (from, status) = (given.required("from"), given.text("status").and_then(|name| name.parse().ok()));
            let page = store.asked(from, status, offset)?;
            Reply::of(given, || json!(page), || texts::responses(from, status, &page, offset))
        }
        _ => {
            let page = store.workspaces(offset)?;
            Reply::of(given, || json!(page), || texts::workspaces(&page, offset))
        }
    })
}

/// `report` has a line for each task that was sampled.
fn pending(store: &Transaction<'_>, given: &Arguments, report: Vec<String>) -> Result<Reply, Error> {
    let (workspace, offset) = (store.workspace(given.required("workspace"))?, given.number("offset").unwrap_or(0));
    let page = store.pending(&workspace, offset)?;
    let text = || {
        let list = texts::pending(&workspace.name, &page, offset);
        if report.is_empty() {
            return list;
        }
        let (list, count) = (if page.items.is_empty() { "All tasks handled." } else { &list }, report.len());
        format!("{list}{}🤖 Sampling auto-response processed {count} task(s):\n{}", texts::RULE, report.join("\n"))
    };
    Ok(Reply::of(given, || json!({"items": page.items, "left_out": page.left_out, "sampling": report}), text))
}

fn write(store: &Transaction<'_>, verb: Verb, given: &Arguments, origin: &Origin) -> Result<Reply, Error> {
    let note = || NewNote {
        content: given.required("content"),
        tag: given.text("tag"),
        from: given.text("from").unwrap_or("unknown"),
        origin,
    };
    let workspace = given.text("workspace").unwrap_or_default();
    let text = match verb {
        Verb::Post => store.post(workspace, &note()).map(|()| format!("✅ Note posted to \"{workspace}\"."))?,
        Verb::Clear => store.clear_notes(workspace).map(|()| format!("✅ Notes cleared for \"{workspace}\"."))?,
        Verb::Broadcast => match store.broadcast(&note(), &given.texts("exclude"))? {
            names if names.is_empty() => "No workspaces to broadcast to.".to_owned(),
            names => format!("✅ Broadcasted to: {}", names.join(", ")),
        },
        _ => {
            let status = match given.text("action") {
                Some("decline") => Status::Declined,
                Some("cancel") => Status::Cancelled,
                _ => Status::Completed,
            };
            texts::closed(
                &store.close(given.required("task_id"), &Closing::new(status, given.required("response"), origin))?,
            )
        }
    };
    Ok(Reply::Text(text + redaction(given)))
}
