//! What Forge did lately, from the journal.

use std::collections::{BTreeMap, HashMap};

use forge_base::Problem;
use forge_memory::decisions::{Provenance, Step, Use, UseKind};
use forge_store::{Memo, Memos};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;

use crate::{Context, Memory};

/// Uses are kept no longer.
pub const MOST_DAYS: u16 = 90;
const RECORDS_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub recorded: usize,
    pub briefs: usize,
    /// One for each record that was brought up.
    pub reminders: usize,
    pub refusals: usize,
    pub waivers: usize,
    /// What hooks gave to agents.
    pub context_bytes: usize,
}

#[derive(Debug, Serialize)]
pub struct Busiest {
    pub id: String,
    pub statement: String,
    pub reminders: usize,
    pub refusals: usize,
    pub waivers: usize,
}

#[derive(Debug, Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub total: Counts,
    /// By date, for each day of the span.
    pub days: BTreeMap<String, Counts>,
    pub records: Vec<Busiest>,
}

impl Counts {
    fn add(&mut self, used: &Use, reminders: usize) {
        self.context_bytes += used.bytes;
        match used.kind {
            UseKind::Brief => self.briefs += 1,
            UseKind::Reminder => self.reminders += reminders,
            UseKind::Refusal => self.refusals += 1,
            UseKind::Waiver => self.waivers += 1,
        }
    }
}

/// For today and the days before it, in `zone`.
pub fn read(context: &Context, days: u16, zone: &TimeZone) -> Result<Stats, Problem> {
    let store = context.store()?;
    let (memory, journaled) = Memory::read_with(&store, &context.home, Journaled::read)?;
    Ok(count(&memory, &journaled, days, store.now().to_zoned_datetime(zone.clone())))
}

/// The memos that are counted, newest first.
pub struct Journaled {
    pub uses: Vec<Memo<Use>>,
    steps: Vec<Memo<Provenance>>,
}

impl Journaled {
    pub fn read(memos: Memos<'_>) -> forge_store::Result<Self> {
        Ok(Self { uses: memos.newest(usize::MAX)?, steps: memos.newest(usize::MAX)? })
    }
}

pub fn count(memory: &Memory, Journaled { uses, steps }: &Journaled, days: u16, now: ZonedDateTime) -> Stats {
    let date = |time: Timestamp| now.time_zone().to_datetime(time).date();
    let mut by_day: BTreeMap<Date, Counts> =
        now.date().series((-1).days()).take(days.into()).map(|day| (day, Counts::default())).collect();
    let (mut total, mut by_record) = (Counts::default(), HashMap::<&str, Counts>::new());
    for used in uses {
        let Some(day) = by_day.get_mut(&date(used.time)) else { continue };
        [day, &mut total].into_iter().for_each(|counts| counts.add(&used.body, used.body.records.len()));
        used.body.records.iter().for_each(|id| by_record.entry(id).or_default().add(&used.body, 1));
    }
    // The agent's record may take the place of the built-in reader's, under its id.
    let made: HashMap<&str, Timestamp> = steps
        .iter()
        .filter(|step| step.body.step == Step::Created && !step.undone)
        .map(|step| (step.key.as_str(), step.time))
        .collect();
    for (_, time) in made.into_iter().filter(|(id, _)| memory.model.get(id).is_some()) {
        let Some(day) = by_day.get_mut(&date(time)) else { continue };
        [day, &mut total].into_iter().for_each(|counts| counts.recorded += 1);
    }
    let busiest = |(id, Counts { reminders, refusals, waivers, .. }): (&str, Counts)| {
        Some(Busiest {
            id: id.to_owned(),
            statement: memory.model.get(id)?.statement().to_owned(),
            reminders,
            refusals,
            waivers,
        })
    };
    let mut records: Vec<Busiest> = by_record.into_iter().filter_map(busiest).collect();
    records.sort_by(|a, b| {
        (b.refusals + b.waivers, b.reminders, &a.id).cmp(&(a.refusals + a.waivers, a.reminders, &b.id))
    });
    records.truncate(RECORDS_NAMED);
    Stats { total, days: by_day.into_iter().map(|(day, counts)| (day.to_string(), counts)).collect(), records }
}
