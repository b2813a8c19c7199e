//! The project files of .NET.

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::lines::Lines;
use crate::{Ecosystem, Facts, Unparsable};

pub(super) fn read(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let mut reader = Reader::from_str(text);
    let lines = Lines::of(text);
    loop {
        let element = match reader.read_event().map_err(|_| Unparsable("it is not valid XML"))? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let attribute = match element.local_name().as_ref() {
            "PackageReference" | "PackageVersion" | "GlobalPackageReference" => "Include",
            "package" => "id",
            _ => continue,
        };
        if let Ok(Some(name)) = element.try_get_attribute(attribute) {
            facts.depend(Ecosystem::NuGet, &name.value, Vec::new(), lines.at(reader.buffer_position() as usize - 1));
        }
    }
}
