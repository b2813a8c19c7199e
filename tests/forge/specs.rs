//! The specification: drafting, approving, and falling behind its records.

use forge_mocks::llm::{Api, MockProvider, Reply};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::World;

const FILE: &str = ".forge/model/specs/specification.md";

fn record(world: &World, kind: &str, id: &str, rest: &str) {
    world.write(&format!(".forge/model/{}s/{id}.md", kind.to_lowercase()), format!("---\ntype: {kind}\n{rest}\n"));
}

fn shop() -> World {
    let world = World::repository();
    record(&world, "Decision", "dec_db", "title: Orders are in PostgreSQL\nalternatives: [MySQL]\n---\nRefunds.");
    record(&world, "Decision", "dec_maybe", "title: Cache with Redis\ncommitment: leaning\n---");
    record(&world, "Constraint", "con_cost", "title: Hosting costs <60 € [net], see `a[0]`\nhardness: soft\n---");
    record(&world, "Rejection", "rej_app", "title: No phone app\nrejectionType: deferred\n---");
    world.commit();
    world
}

/// Each section as `id status version`.
fn sections(world: &World) -> Vec<String> {
    let model = world.json(&["model"]);
    let describe = |it: &Value| format!("{} {} {}", it["id"], it["status"], it["version"]).replace('"', "");
    model["artifacts"][0]["sections"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_draft_is_written_only_when_asked_for_and_cites_the_committed_records() {
    let world = shop();
    assert!(world.show(&["artifacts"]).contains("- Orders are in PostgreSQL ([dec_db])"));
    assert_eq!((world.git(&["status", "--short"]), &world.json(&["model"])["artifacts"]), (String::new(), &json!([])));
    assert_snapshot!(world.show(&["artifacts", "draft"]), @r"
    exit 0
    Wrote sec_technical-decisions, sec_constraints, sec_ruled-out

    .forge/model/specs/specification.md: 0 of 3 sections approved
      sec_technical-decisions  draft     v1  Technical decisions
      sec_constraints          draft     v1  Constraints
      sec_ruled-out            draft     v1  Ruled out
    -- stderr
    hint: `forge approve sec_technical-decisions` approves that section
    ");
    assert_snapshot!(world.mask(&world.read(FILE)), @r"
    ---
    type: Specification
    id: art_ID
    title: project — Specification
    description: What the project has decided, requires, rules out and leaves open
    forgeFormat: 1
    ---

    # project — Specification

    ## Technical decisions

    <!-- forge:section sec_technical-decisions v1 draft
    dec_db@c63c204c -->

    - Orders are in PostgreSQL ([dec_db])
      - Why: Refunds.
      - Considered: MySQL

    [dec_db]: ../decisions/dec_db.md

    ## Constraints

    <!-- forge:section sec_constraints v1 draft
    con_cost@2b397586 -->

    - Hosting costs \<60 € \[net], see `a[0]` ([con_cost])
      - Note: a preference, not a hard limit

    [con_cost]: ../constraints/con_cost.md

    ## Ruled out

    <!-- forge:section sec_ruled-out v1 draft
    rej_app@566e55bf -->

    - No phone app ([rej_app])
      - Note: put off, not ruled out for good

    [rej_app]: ../rejections/rej_app.md
    ");
    world.commit();
    assert!(world.ok(&["artifacts", "draft"]).starts_with("The specification is up to date"));
    assert_eq!(world.git(&["status", "--short"]), "");
}

#[test]
fn a_change_marks_only_its_section_and_a_new_draft_keeps_the_others() {
    let world = shop();
    world.ok(&["artifacts", "draft"]);
    world.ok(&["approve", "sec_tech"]);
    world.ok(&["artifacts", "approve", "Constraints"]);
    assert!(
        world.ok(&["brief"]).contains("## Artifacts In Progress\n- [draft] project — Specification (2/3 sections)")
    );
    world.ok(&["approve", "sec_ruled-out"]);
    assert!(!world.ok(&["brief"]).contains("Artifacts"));

    let approved = world.read(FILE);
    world.ok(&["retire", "rej_app"]);
    world.ok(&["approve", "dec_maybe"]);
    assert_eq!(world.read(FILE), approved);
    assert!(world.ok(&["brief"]).contains("(1/3 sections; records have changed since)"));
    assert_snapshot!(world.show(&["artifacts"]).split_once(FILE).unwrap().1, @r"
    : 1 of 3 sections approved
      sec_technical-decisions  outdated  v1  Technical decisions; new: dec_maybe
      sec_constraints          approved  v1  Constraints
      sec_ruled-out            outdated  v1  Ruled out; changed: rej_app
    -- stderr
    hint: `forge artifacts draft` brings it up to date
    ");
    assert!(world.show(&["approve", "sec_technical-decisions"]).contains("is outdated"));

    world.ok(&["artifacts", "draft"]);
    assert_eq!(sections(&world), ["sec_technical-decisions draft 2", "sec_constraints approved 1"]);
    world.ok(&["undo"]);
    assert_eq!(world.read(FILE), approved);
}

#[test]
fn hand_edits_survive_and_can_be_approved_as_they_are() {
    let world = shop();
    world.ok(&["artifacts", "draft"]);
    let notes = "\n## Rollout\n\nShop by shop.\n\n```sh\n## not a heading\n```\n";
    let edited = world
        .read(FILE)
        .replace("No phone app (", "The web comes first (")
        .replace("forgeFormat", "owner: kim\nforgeFormat");
    world.write(FILE, (edited + notes).replace('\n', "\r\n"));
    record(&world, "Rejection", "rej_app", "title: No phone app this year\n---");
    record(&world, "Exploration", "exp_pay", "title: Who takes payments\n---");

    world.ok(&["artifacts", "approve", "sec_ruled-out", "--as-is"]);
    world.ok(&["artifacts", "draft"]);
    let text = world.read(FILE);
    for kept in ["The web comes first", "owner: kim", "Who takes payments", &notes.replace('\n', "\r\n")] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert_eq!(
        sections(&world)[2..],
        ["sec_ruled-out approved 1", "sec_rollout draft 1", "sec_open-questions draft 1"]
    );
}

#[test]
fn branches_that_approve_different_sections_merge() {
    let world = shop();
    world.ok(&["artifacts", "draft"]);
    world.commit();
    for (branch, section) in [("one", "sec_constraints"), ("two", "sec_ruled-out")] {
        world.git(&["checkout", "-qb", branch, "main"]);
        world.ok(&["approve", section]);
        world.commit();
    }
    world.git(&["merge", "-q", "one", "-m", "merge"]);
    assert_eq!(sections(&world)[1..], ["sec_constraints approved 1", "sec_ruled-out approved 1"]);
}

#[test]
fn mistakes_are_named() {
    let empty = World::project();
    let world = shop();
    let mut shown =
        empty.show(&["artifacts"]) + &empty.show(&["artifacts", "draft"]) + &world.show(&["approve", "sec_x"]);
    world.ok(&["artifacts", "draft"]);
    shown += &world.show(&["approve", "sec_x"]);
    let conflicted = world.read(FILE) + "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    world.write(FILE, &conflicted);
    assert_snapshot!(shown + &world.show(&["artifacts", "draft", "sec_constraints"]), @r"
    exit 0
    -- stderr
    hint: there is nothing to specify yet; `forge add` records something
    exit 1
    -- stderr
    error: nothing is decided, required, ruled out or open yet, so there is nothing to specify
    hint: `forge add` records something
    exit 1
    -- stderr
    error: there is no specification yet
    hint: `forge artifacts draft` writes one
    exit 1
    -- stderr
    error: `sec_x` is not one section of the specification
    hint: its sections are sec_technical-decisions, sec_constraints, sec_ruled-out
    exit 1
    -- stderr
    error: cannot read `.forge/model/specs/specification.md`: line 41: it holds Git conflict markers
    hint: run `forge merge`, or resolve the conflict by hand
    ");
    assert_eq!(world.read(FILE), conflicted);
}

#[test]
fn a_provider_words_a_section_only_if_it_cites_every_record() {
    let prose = |text: &str, id: &str| Reply::Json(json!({"paragraphs": [{"text": text, "cites": [id]}]}));
    let script =
        [prose("## PostgreSQL holds\nthe orders.", "dec_db"), prose("It is free.", "con_other"), Reply::Error(401)];
    let mock = MockProvider::start(Api::Anthropic, script);
    let world = shop().with(mock.environment());
    world.ok(&["artifacts"]);
    let warnings = world.json(&["artifacts", "draft"])["warnings"].to_string();
    assert!(warnings.contains("it leaves out") && warnings.contains("did not accept the key"), "{warnings}");
    let text = world.read(FILE);
    assert!(
        text.contains("\n\\## PostgreSQL holds the orders. ([dec_db])\n") && text.contains("- No phone app"),
        "{text}"
    );
    assert!(!text.contains("It is free") && !mock.calls()[0].user.contains("Redis"));

    world.ok(&["artifacts", "draft", "--plain", "sec_technical-decisions"]);
    assert_eq!((sections(&world)[0].as_str(), mock.calls().len()), ("sec_technical-decisions draft 2", 3));
}
