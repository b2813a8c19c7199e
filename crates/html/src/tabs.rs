//! Sets of tabs. Every panel is content, and each needs the label that a strip above them holds.

use std::collections::HashMap;

use crate::names::Kinds;
use crate::survey::Survey;
use crate::tree::Node;

/// The label of each panel, by the panel's index.
pub(crate) type Labels = HashMap<usize, String>;

/// Drops each strip of tabs, and gives its labels to the panels that follow it.
pub(crate) fn pair(survey: &mut Survey<'_>) -> Labels {
    let mut labels = Labels::new();
    let mut strips = Vec::new();
    let mut end = 0;
    for strip in survey.kept(survey.root) {
        let is_candidate = survey.is(strip, Kinds::TABS) || strip.attr("role") == Some("tablist");
        if strip.index < end || !is_candidate || survey[strip].listings > 0 || survey[strip].prose > 0 {
            continue;
        }
        let is_tab = |node: &Node<'_>| {
            let is_control = matches!(node.name(), "label" | "button") || survey.is_local_link(*node);
            survey[*node].text > 0 && (is_control || node.role() == "tab")
        };
        let mut tabs: Vec<Node<'_>> = survey.kept(strip).skip(1).filter(is_tab).collect();
        tabs.dedup_by(|inner, outer| outer.contains(*inner));
        if tabs.is_empty() || tabs.iter().map(|tab| survey[*tab].text).sum::<u32>() < survey[strip].text {
            continue;
        }
        end = strip.span().end;
        strips.push(strip);
        let panels = panels(survey, strip, tabs.len());
        labels.extend(panels.iter().zip(tabs).map(|(panel, tab)| (panel.index, survey.line(tab))));
    }
    survey.drop_all(strips);
    labels
}

/// The `count` elements that follow a strip, however either is wrapped.
fn panels<'a>(survey: &Survey<'a>, strip: Node<'a>, count: usize) -> Vec<Node<'a>> {
    let is_panel = |node: &Node<'_>| node.role() == "tabpanel" || !survey[*node].is_empty();
    let wrappers = strip.ancestors().take_while(|wrapper| survey[*wrapper].text == survey[strip].text);
    let mut found: Vec<Node<'a>> =
        wrappers.last().unwrap_or(strip).later_siblings().filter(is_panel).take(count + 1).collect();
    while let Some(&first) = found.first().filter(|first| first.role() != "tabpanel" && found.len() != count) {
        found = first.child_elements().filter(is_panel).take(count + 1).collect();
        if found.len() > 1 {
            break;
        }
    }
    let are_marked = found.iter().take(count).all(|panel| panel.role() == "tabpanel");
    if found.len() == count || (found.len() > count && are_marked) { found } else { Vec::new() }
}
