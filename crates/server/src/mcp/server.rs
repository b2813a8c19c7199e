//! The tool table behind `rmcp`.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use forge_app::Context;
use forge_app::consult::Provider;
use forge_app::docs::Library;
use forge_hub::{Access, Origin, Via};
use forge_store::{Home, Options};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListToolsResult, MetaObject, PaginatedRequestParams, Prompt, PromptMessage, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, Role, ServerCapabilities, ServerConfig,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Map;

use crate::mcp::docs::Docs;
use crate::mcp::hub::{Hub, Session};
use crate::mcp::resources::{self, PROMPT_DESCRIPTION, PROMPT_NAME, RESOURCES};
use crate::mcp::stdio::{Input, Stdio};
use crate::mcp::tools::{Effect, Tool, Toolset};
use crate::mcp::{budget, unknown};

pub struct Config {
    /// What the server calls itself.
    pub name: String,
    /// Where a call without `cwd` acts.
    pub directory: PathBuf,
    pub home: Home,
    /// This program, for Git to run as the merge driver.
    pub program: Option<PathBuf>,
    pub provider: Provider,
    pub code: forge_app::code_index::CodeSession,
    pub toolsets: Vec<Toolset>,
    /// The name under which the project has joined the hub.
    pub workspace: Option<String>,
}

impl Config {
    pub(crate) fn place(&self, options: Options) -> Context {
        Context {
            directory: self.directory.clone(),
            home: self.home.clone(),
            options,
            provider: self.provider.clone(),
            code: self.code.clone(),
        }
    }
}

/// Serves until the client closes stdin or goes away. `docs` is what the `docs` toolset serves, if it is offered.
pub fn serve_stdio(config: Config, docs: Option<Library>) -> io::Result<()> {
    let config = Arc::new(config);
    if config.toolsets.contains(&Toolset::Decisions) {
        let watched = config.clone();
        config.provider.watch(move || watched.place(Options::default()).store_if_any().ok()?);
    }
    // One thread starts the handlers in the order of their requests, which `Server::turn` then keeps.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().max_blocking_threads(1).build()?;
    let served = runtime.block_on(async {
        let (transport, input) = Stdio::start();
        let origin = Origin { via: Via::Stdio, project: config.workspace.clone() };
        let hub = config.toolsets.contains(&Toolset::Hub).then(|| Hub::new(config.clone(), origin).session());
        let server = Server { config, docs: docs.map(Docs::new), hub, input, turn: tokio::sync::Mutex::new(()) };
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            // A client may start the server only to ask what it is.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    runtime.shutdown_timeout(std::time::Duration::from_secs(1));
    served
}

/// Makes a server of the hub's tools for each HTTP session. They share one store, and can sample each other's clients.
#[derive(Clone)]
pub struct HubServers {
    config: Arc<Config>,
    hub: Arc<Hub>,
}

impl HubServers {
    pub fn new(config: Config) -> Self {
        let config = Arc::new(config);
        Self { hub: Hub::new(config.clone(), Origin { via: Via::Http, project: None }), config }
    }

    pub fn server(&self) -> Server {
        let (config, hub) = (self.config.clone(), Some(self.hub.session()));
        Server { config, docs: None, hub, input: Input::default(), turn: tokio::sync::Mutex::new(()) }
    }

    pub async fn is_healthy(&self) -> bool {
        self.hub.queue.run(Access::Read, |_| Ok(())).await.is_ok()
    }
}

pub struct Server {
    config: Arc<Config>,
    docs: Option<Docs>,
    hub: Option<Session>,
    input: Input,
    /// A fair queue, so that calls sent without waiting take effect in order.
    turn: tokio::sync::Mutex<()>,
}

impl Server {
    fn toolsets(&self) -> impl Iterator<Item = Toolset> {
        Toolset::ALL.into_iter().filter(|set| self.config.toolsets.contains(set))
    }

    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        self.toolsets().flat_map(Toolset::tools)
    }

    fn identity(&self) -> Implementation {
        Implementation::new(&self.config.name, env!("CARGO_PKG_VERSION"))
    }

    /// Without a handshake, each result says who sent it.
    fn result_meta(&self, context: &RequestContext<RoleServer>) -> Option<MetaObject> {
        let fields =
            Map::from_iter([("io.modelcontextprotocol/serverInfo".to_owned(), serde_json::json!(self.identity()))]);
        context.protocol_version().is_some_and(|version| !version.has_initialize()).then(|| fields.into())
    }

    fn has_resources(&self) -> bool {
        self.config.toolsets.contains(&Toolset::Decisions)
    }

    fn require_resources(&self, method: &'static str) -> Result<(), ErrorData> {
        if self.has_resources() { Ok(()) } else { Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None)) }
    }

    /// Runs `work` in its turn, off the protocol's thread.
    async fn in_turn<T: Send + 'static>(
        &self,
        name: &str,
        context: RequestContext<RoleServer>,
        work: impl FnOnce(&Context) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let _turn = self.turn.lock().await;
        let (config, input) = (self.config.clone(), self.input.clone());
        let run = move || {
            let give_up = Arc::new(move || context.ct.is_cancelled() || input.is_long_closed());
            let options = Options { give_up, program: config.program.clone(), ..Options::default() };
            work(&config.place(options))
        };
        run_guarded(name, run).await
    }
}

fn unreadable(error: forge_store::Error) -> ErrorData {
    ErrorData::internal_error(budget::error(&error.into()), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = match self.has_resources() {
            true => ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts().build(),
            false => ServerCapabilities::builder().enable_tools().build(),
        };
        let info = ServerConfig::new(capabilities).with_server_info(self.identity());
        let own = self.config.workspace.as_ref().map(|name| format!("In the hub, this project is {name:?}."));
        let mut toolsets: Vec<Toolset> = self.toolsets().collect();
        toolsets.sort_by_key(|set| *set != Toolset::Decisions);
        let mut instructions: Vec<&str> = toolsets.into_iter().filter_map(Toolset::instructions).collect();
        instructions.extend(own.as_deref());
        if instructions.is_empty() { info } else { info.with_instructions(instructions.join("\n\n")) }
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.require_resources("resources/list")?;
        let listed = RESOURCES.iter().map(|resource| {
            Resource::new(resource.uri, resource.name)
                .with_description(resource.description)
                .with_mime_type(resource.mime_type)
        });
        let mut list = ListResourcesResult::with_all_items(listed.collect());
        list.meta = self.result_meta(&context);
        Ok(list)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.require_resources("resources/read")?;
        let resource = RESOURCES.iter().find(|resource| resource.uri == request.uri).ok_or_else(|| {
            let known = RESOURCES.iter().map(|resource| resource.uri).collect::<Vec<_>>().join(", ");
            let data = serde_json::json!({"uri": request.uri.chars().take(2048).collect::<String>()});
            ErrorData::resource_not_found(format!("there is no such resource; the resources are {known}"), Some(data))
        })?;
        let meta = self.result_meta(&context);
        let text = self.in_turn(resource.uri, context, |context| resource.read(context)).await?.map_err(unreadable)?;
        let mut result = ReadResourceResult::new(vec![
            ResourceContents::text(text, resource.uri).with_mime_type(resource.mime_type),
        ]);
        result.meta = meta;
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.require_resources("prompts/list")?;
        let mut list =
            ListPromptsResult::with_all_items(vec![Prompt::new(PROMPT_NAME, Some(PROMPT_DESCRIPTION), None)]);
        list.meta = self.result_meta(&context);
        Ok(list)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.require_resources("prompts/get")?;
        if request.name != PROMPT_NAME {
            return Err(ErrorData::invalid_params(format!("the only prompt is `{PROMPT_NAME}`"), None));
        }
        let meta = self.result_meta(&context);
        let text = self.in_turn(PROMPT_NAME, context, resources::prompt).await?.map_err(unreadable)?;
        let mut result = GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]);
        result.meta = meta;
        Ok(result.into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = ListToolsResult::with_all_items(
            self.tools()
                .map(|tool| definition(tool, &self.config.provider))
                .chain(self.docs.iter().flat_map(Docs::definitions))
                .chain(self.hub.iter().flat_map(Session::definitions))
                .collect(),
        );
        list.meta = self.result_meta(&context);
        Ok(list)
    }

    /// `rmcp` hands over a malformed call as a method of its own, and would answer that there is no such method.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            "tools/call" => ErrorData::invalid_params("a call needs a `name`, and `arguments` must be an object", None),
            _ => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None),
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = self.unknown_arguments(&request);
        let mut response = self.call(request, context).await?;
        if let CallToolResponse::Complete(result) = &mut response {
            unknown::name_in(result, &unknown);
        }
        Ok(response)
    }
}

impl Server {
    fn unknown_arguments(&self, request: &CallToolRequestParams) -> Vec<String> {
        let Some(given) = request.arguments.as_ref().filter(|given| !given.is_empty()) else { return Vec::new() };
        if let Some(tool) = self.tools().find(|tool| tool.name == request.name) {
            return tool.unknown_arguments(given);
        }
        let mut others =
            self.docs.iter().flat_map(Docs::definitions).chain(self.hub.iter().flat_map(Session::definitions));
        let tool = others.find(|tool| tool.name == request.name);
        tool.map(|tool| unknown::arguments(&tool.input_schema, given)).unwrap_or_default()
    }

    async fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some((hub, tool)) = self.hub.as_ref().zip(Session::tool(&request.name)) {
            let mut response = Box::pin(hub.call(tool, request, &context, &self.input)).await;
            if let CallToolResponse::Complete(result) = &mut response {
                result.meta = self.result_meta(&context);
            }
            return Ok(response);
        }
        // Alone, the docs tools answer even a call of an unknown tool as OKFy does.
        let is_for_docs = |_: &&Docs| Docs::names().any(|name| name == request.name) || self.tools().next().is_none();
        if let Some(docs) = self.docs.as_ref().filter(is_for_docs).cloned() {
            let (meta, name) = (self.result_meta(&context), request.name.clone());
            let mut result = self.in_turn(&name, context, move |context| docs.call(&request, &context.options)).await?;
            result.meta = meta;
            return Ok(result.into());
        }
        let Some(tool) = self.tools().find(|tool| tool.name == request.name) else {
            let (name, known) = (
                request.name.chars().take(128).collect::<String>(),
                self.tools()
                    .map(|tool| tool.name)
                    .chain(self.docs.iter().flat_map(|_| Docs::names()))
                    .chain(self.hub.iter().flat_map(|_| Session::tool_names()))
                    .collect::<Vec<_>>(),
            );
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{name}`; the tools are {}", known.join(", ")),
                None,
            ));
        };
        let meta = self.result_meta(&context);
        let client = context.client_info().map(|client| client.name.clone());
        let call =
            move |context: &Context| tool.call(context, client.as_deref(), &request.arguments.unwrap_or_default());
        let outcome = self.in_turn(tool.name, context, call);
        let mut result = match outcome.await? {
            Ok(reply) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(reply.text)]);
                result.structured_content = reply.structured;
                result
            }
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(budget::error(&problem))]),
        };
        result.meta = meta;
        Ok(result.into())
    }
}

/// Runs a tool off the protocol's thread. Left to `rmcp`, a panic would send no response at all.
async fn run_guarded<T: Send + 'static>(name: &str, run: impl FnOnce() -> T + Send + 'static) -> Result<T, ErrorData> {
    let crashed =
        |_| ErrorData::internal_error(format!("{name} hit a bug in Forge; the server's stderr has the details"), None);
    tokio::task::spawn_blocking(run).await.map_err(crashed)
}

fn definition(tool: &Tool, provider: &Provider) -> rmcp::model::Tool {
    let reads = tool.effect == Effect::Reads;
    let annotations = ToolAnnotations::new()
        .read_only(reads)
        .idempotent(reads)
        .destructive(tool.effect == Effect::Resets)
        .open_world(provider.is_on() && tool.name == "forge_process_turn");
    // Results are described in the docs: spelt out here, they would take most of the list's budget.
    let output = Map::from_iter([("type".to_owned(), "object".into())]);
    let mut definition = rmcp::model::Tool::new(tool.name, (tool.describe)(), tool.input_schema())
        .with_title(tool.title)
        .with_annotations(annotations);
    if tool.is_always_loaded() {
        definition.meta = Some(Map::from_iter([("anthropic/alwaysLoad".to_owned(), true.into())]).into());
    }
    if tool.is_structured { definition.with_raw_output_schema(Arc::new(output)) } else { definition }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panicking_tool_gives_an_internal_error_and_the_next_call_runs() {
        tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build().unwrap().block_on(async {
            let error = run_guarded("forge_load", || panic!("a bug")).await.unwrap_err();
            assert_eq!(error.code.0, -32603);
            assert_eq!(run_guarded("forge_load", || 1).await, Ok(1));
        });
    }
}
