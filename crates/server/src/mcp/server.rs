//! The tool table behind `rmcp`.

use std::io;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use forge_app::Context;
use forge_app::adopt::{self, Advance};
use forge_app::docs::Library;
use forge_base::Problem;
use forge_base::parallel;
use forge_hub::{Access, Origin, Via};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult,
    ListToolsResult, MetaObject, PaginatedRequestParams, Prompt, PromptMessage, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, Resource, ResourceContents, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, json};
use tokio::sync::Mutex;

use crate::mcp::hub::{Hub, Session};
use crate::mcp::reply;
use crate::mcp::resources::{self, ADOPT, PROMPTS, RESOURCES, WORKFLOW};
use crate::mcp::stdio::{Input, Stdio};
use crate::mcp::tools::{Config, Run, Tool, Toolset, docs};

/// It is built at its first use, so that a handshake does not wait for the schemas.
type Tools = LazyLock<Vec<Arc<Tool>>, Box<dyn FnOnce() -> Vec<Arc<Tool>> + Send>>;

fn tools(config: Arc<Config>, docs: Option<Library>) -> Arc<Tools> {
    Arc::new(Tools::new(Box::new(move || config.tools(docs))))
}

/// Serves until the client closes stdin or goes away. `docs` is what the `docs` toolset serves, if it is offered.
pub fn serve_stdio(config: Config, docs: Option<Library>) -> io::Result<()> {
    let config = Arc::new(config);
    if config.offers(Toolset::Decisions) {
        forge_app::consult::watch(config.context.clone());
    }
    // One thread starts the handlers in the order of their requests, which `Server::turn` then keeps.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().max_blocking_threads(1).build()?;
    // The tools' thread gets ready during the handshake.
    drop(runtime.spawn_blocking(|| parallel::reserve_heap(parallel::USUAL_HEAP_BYTES)));
    let served = runtime.block_on(async {
        let (transport, input) = Stdio::start();
        let origin = Origin { via: Via::Stdio, project: config.hub_name.clone() };
        let hub = config.offers(Toolset::Hub).then(|| Hub::new(config.context.clone(), origin).session());
        let server = Server { tools: tools(config.clone(), docs), config, hub, input, turn: Mutex::default() };
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            // A client may start the server only to ask what it is.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

/// Makes a server of the hub's tools for each HTTP session. They share one store, and can sample each other's clients.
#[derive(Clone)]
pub struct HubServers {
    config: Arc<Config>,
    tools: Arc<Tools>,
    hub: Arc<Hub>,
}

impl HubServers {
    pub fn new(context: &Context) -> Self {
        let name = "workspace-hub".to_owned();
        let config = Arc::new(Config {
            name,
            context: context.clone(),
            toolsets: vec![Toolset::Hub],
            hub_name: None,
            machine: None,
        });
        let hub = Hub::new(context.clone(), Origin { via: Via::Http, project: None });
        Self { tools: tools(config.clone(), None), config, hub }
    }

    pub fn server(&self) -> Server {
        let Self { config, tools, hub } = self.clone();
        Server { config, tools, hub: Some(hub.session()), input: Input::default(), turn: Mutex::default() }
    }

    pub async fn is_healthy(&self) -> bool {
        self.hub.queue.run(Access::Read, |_| Ok(())).await.is_ok()
    }
}

pub struct Server {
    config: Arc<Config>,
    tools: Arc<Tools>,
    hub: Option<Session>,
    input: Input,
    /// A fair queue, so that calls sent without waiting take effect in order.
    turn: Mutex<()>,
}

impl Server {
    fn identity(&self) -> Implementation {
        Implementation::new(&self.config.name, env!("CARGO_PKG_VERSION"))
    }

    /// Without a handshake, each result says who sent it.
    fn result_meta(&self, context: &RequestContext<RoleServer>) -> Option<MetaObject> {
        let fields = Map::from_iter([("io.modelcontextprotocol/serverInfo".to_owned(), json!(self.identity()))]);
        context.protocol_version().is_some_and(|version| !version.has_initialize()).then(|| fields.into())
    }

    fn has_resources(&self) -> bool {
        self.config.offers(Toolset::Decisions)
    }

    fn require_resources(&self, method: &'static str) -> Result<(), ErrorData> {
        if self.has_resources() { Ok(()) } else { Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method, None)) }
    }

    /// Runs `work` in its turn, off the protocol's thread.
    async fn in_turn<T: Send + 'static>(
        &self,
        name: &str,
        request: RequestContext<RoleServer>,
        work: impl FnOnce(&Context) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let _turn = self.turn.lock().await;
        let input = self.input.clone();
        let mut context = self.config.context.clone();
        context.options.give_up = Arc::new(move || request.ct.is_cancelled() || input.is_long_closed());
        run_guarded(name, move || work(&context)).await
    }

    fn unknown_tool(&self, name: &str) -> Result<CallToolResult, ErrorData> {
        let known: Vec<&str> = self.tools.iter().map(|tool| &*tool.definition.name).collect();
        // Alone, the docs tools answer even this as OKFy does.
        if self.config.toolsets == [Toolset::Docs] {
            return Ok(docs::unknown_tool(name, &known).into());
        }
        let name: String = name.chars().take(128).collect();
        Err(ErrorData::invalid_params(format!("there is no tool `{name}`; the tools are {}", known.join(", ")), None))
    }
}

fn unreadable(error: impl Into<Problem>) -> ErrorData {
    ErrorData::internal_error(reply::error_text(&error.into()), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = match self.has_resources() {
            true => ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts().build(),
            false => ServerCapabilities::builder().enable_tools().build(),
        };
        let info = ServerConfig::new(capabilities).with_server_info(self.identity());
        let instructions = self.config.instructions();
        if instructions.is_empty() { info } else { info.with_instructions(instructions) }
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
            let data = json!({"uri": request.uri.chars().take(2048).collect::<String>()});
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
        let mut list = ListPromptsResult::with_all_items(
            PROMPTS.map(|(name, description)| Prompt::new(name, Some(description), None)).into(),
        );
        list.meta = self.result_meta(&context);
        Ok(list)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.require_resources("prompts/get")?;
        let meta = self.result_meta(&context);
        let text = match (request.name.as_str(), self.config.machine) {
            (WORKFLOW, _) => self.in_turn(WORKFLOW, context, resources::prompt).await?.map_err(unreadable)?,
            (ADOPT, Some(machine)) => {
                let page = self
                    .in_turn(ADOPT, context, move |context| adopt::page(context, &machine(context), Advance::Stay))
                    .await?;
                page.map_err(|problem| ErrorData::internal_error(problem.to_string(), None))?.text
            }
            _ => return Err(ErrorData::invalid_params(format!("the prompts are `{WORKFLOW}` and `{ADOPT}`"), None)),
        };
        let mut result = GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]);
        result.meta = meta;
        Ok(result.into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if let Some(client) = context.client_info() {
            forge_app::note_client(&self.config.context, &client.name);
        }
        let mut list = ListToolsResult::with_all_items(self.tools.iter().map(|tool| tool.listed()).collect());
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
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let meta = self.result_meta(&context);
        let arguments = request.arguments.take().unwrap_or_default();
        let mut result = match self.tools.iter().find(|tool| tool.definition.name == request.name) {
            None => self.unknown_tool(&request.name)?,
            Some(tool) if let (Run::Hub(parse), Some(hub)) = (&tool.handler.run, &self.hub) => {
                let given = tool.handler.schema.check(&arguments);
                let response = Box::pin(hub.call(parse(&given), &given.values, &request, &context, &self.input)).await;
                let CallToolResponse::Complete(mut result) = response else { return Ok(response) };
                reply::warn_of_unknown(&mut result, &given.unknown);
                result
            }
            Some(tool) => {
                let tool = tool.clone();
                let client = context.client_info().map(|client| client.name.clone());
                let call = move |context: &Context| tool.call(context, client.as_deref(), &arguments);
                self.in_turn(&request.name, context, call).await?
            }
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
