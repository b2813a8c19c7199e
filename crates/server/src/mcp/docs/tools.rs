//! OKFy's six tools: their arguments, and what each calls.

use forge_app::docs::{Library, Read, Search, ToolError};
use forge_base::schema::{Arguments, Field, Shape};
use forge_store::Options;
use jiff::Timestamp;
use serde_json::{Map, Value};

const DEFAULT_HITS: usize = 10;
const ID: Field = Field::required("id", Shape::Key).help("An id or a ref, from a hit or a link list");
const OFFSET: Field = Field::optional("offset", Shape::Integer { min: 0, max: u32::MAX as u64 });
const SOURCE: Field = Field::optional("source", Shape::Verbatim).help("One source's name; by default all");

pub(super) struct Tool {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) description: &'static str,
    fields: &'static [Field],
    run: fn(&mut Library, &Arguments, Timestamp) -> Result<Value, ToolError>,
}

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "search_concepts",
        title: "Search the docs",
        description: "Finds documentation pages, best first. Each hit names the `section` that matches best: pass it to \
            read_concept with the hit's `id`, and its `offset` if it has one.",
        fields: &[
            Field::required("query", Shape::Verbatim).help("A question, words or an identifier; nothing is syntax"),
            Field::optional("type", Shape::Verbatim).help("Exactly as list_types gives it"),
            Field::optional("tags", Shape::list(&Shape::Verbatim, 100)).help("A page needs any one of them"),
            Field::optional("limit", Shape::Integer { min: 1, max: 50 }),
            OFFSET.help("Hits to skip"),
        ],
        run: |workspace, given, now| {
            let search = Search {
                query: given.required("query"),
                kind: text(given, "type"),
                tags: given.texts("tags"),
                source: text(given, "source"),
                limit: given.number("limit").unwrap_or(DEFAULT_HITS),
                offset: offset(given),
                is_strict: false,
            };
            workspace.search_concepts(&search, now)
        },
    },
    Tool {
        name: "read_concept",
        title: "Read a docs page",
        description: "Reads a page or one section of it, with its links and the `source_resource` to cite. A long page \
            comes with an outline and a `next_offset`.",
        fields: &[
            ID,
            Field::optional("section", Shape::Verbatim).help("From a hit or an outline, or a heading's text"),
            OFFSET.help("Characters to skip, of the section if one is given"),
            Field::optional("max_chars", Shape::Integer { min: 1, max: u64::MAX }),
        ],
        run: |workspace, given, now| {
            let read = Read {
                id: given.required("id"),
                source: text(given, "source"),
                section: text(given, "section"),
                offset: offset(given),
                max_chars: given.number("max_chars"),
            };
            workspace.read_concept(&read, now)
        },
    },
    Tool {
        name: "get_neighbors",
        title: "Follow a docs page's links",
        description: "Lists the pages that a page links to and those that link to it, one or two links deep.",
        fields: &[ID, Field::optional("depth", Shape::Integer { min: 1, max: 2 }), OFFSET.help("Edges to skip")],
        run: |workspace, given, _| {
            let depth = given.number("depth").unwrap_or(1);
            workspace.get_neighbors(given.required("id"), text(given, "source"), depth, offset(given))
        },
    },
    Tool {
        name: "list_types",
        title: "List the docs' types",
        description: "Counts the pages of each type, for search_concepts' `type`.",
        fields: &[OFFSET],
        run: |workspace, given, _| workspace.list_types(text(given, "source"), offset(given)),
    },
    Tool {
        name: "list_tags",
        title: "List the docs' tags",
        description: "Counts the pages with each tag, for search_concepts' `tags`.",
        fields: &[OFFSET],
        run: |workspace, given, _| workspace.list_tags(text(given, "source"), offset(given)),
    },
    Tool {
        name: "bundle_summary",
        title: "Summarise the docs",
        description: "Says what the docs hold: sources, counts, the most linked pages, and whether they are valid.",
        fields: &[],
        run: |workspace, given, _| workspace.bundle_summary(text(given, "source")),
    },
];

impl Tool {
    pub(super) fn fields(&self, has_several_sources: bool) -> Vec<Field> {
        self.fields.iter().copied().chain(has_several_sources.then_some(SOURCE)).collect()
    }
}

pub(super) fn call(
    workspace: &mut Library,
    name: &str,
    given: &Map<String, Value>,
    options: &Options,
) -> Result<Value, ToolError> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == name) else {
        return Err(ToolError::unknown_tool(name, &TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>()));
    };
    let fields = tool.fields(workspace.has_several());
    let arguments = Arguments::check(&fields, given).map_err(|_| {
        let issue = |field: &Field| Some((field.name, Arguments::check(&[*field], given).err()?.0));
        ToolError::invalid_arguments(&fields.iter().filter_map(issue).collect::<Vec<_>>())
    })?;
    // A summary reports how fresh the docs are, and must not change that.
    if tool.name != "bundle_summary" {
        workspace.freshen(text(&arguments, "source"), &*options.give_up)?;
    }
    (tool.run)(workspace, &arguments, (options.clock)())
}

/// Models often send an empty string for an argument that they do not mean to use.
fn text<'a>(given: &'a Arguments, name: &str) -> Option<&'a str> {
    given.text(name).filter(|text| !text.trim().is_empty())
}

fn offset(given: &Arguments) -> usize {
    given.number("offset").unwrap_or(0)
}
