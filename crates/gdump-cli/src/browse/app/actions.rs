//! What the keys do to the state.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use gdump::GroupBy;

use super::{App, Effect};
use crate::args::{filter_as_text, parse_filter};
use crate::browse::keys::{self, Action, Motion};
use crate::browse::page::Body;
use crate::browse::place::Place;
use crate::browse::prompt::{Prompt, Purpose};
use crate::browse::sheet::Link;
use crate::browse::{code, tree_list};

impl App {
    pub(in crate::browse) fn press(&mut self, key: KeyEvent) -> Option<Effect> {
        // Over a slow link, Esc and the next key arrive together, and read as Alt and that key.
        if key.modifiers == KeyModifiers::ALT {
            self.press(KeyCode::Esc.into());
            return self.press(key.code.into());
        }
        self.message = None;
        if self.type_into_prompt(key) {
            return None;
        }
        match keys::action(key)? {
            Action::Move(motion) => self.move_cursor(motion),
            Action::Open => self.open(),
            Action::Back => self.go_back(),
            Action::Show(Place::Help) if self.page.place == Place::Help => self.go_back(),
            Action::Show(place) => self.show(place),
            Action::Search => {
                self.show_a_list();
                self.prompt =
                    Some(Prompt { purpose: Purpose::Search, text: self.page.search.clone() });
            }
            Action::Filter => {
                let text = filter_as_text(&self.view.filter);
                let text = if text.is_empty() { text } else { text + " " };
                self.prompt = Some(Prompt { purpose: Purpose::Filter, text });
            }
            Action::ToggleIdle => {
                self.view.filter.hide_idle ^= true;
                self.show_filtered();
            }
            Action::NextOrder => self.sort_anew(),
            Action::NextGrouping => {
                self.view.group_by = next_grouping(&self.view.group_by);
                self.invalidate();
                self.show(Place::Groups);
            }
            Action::Fold => self.fold(),
            Action::Edit => return self.edit(),
            Action::Sample => return self.sample(),
            Action::Redraw => return Some(Effect::Redraw),
            Action::Suspend => return Some(Effect::Suspend),
            Action::Quit => return Some(Effect::Quit),
        }
        None
    }

    /// Whether an open prompt has used the key. The arrows still move through what is found.
    fn type_into_prompt(&mut self, key: KeyEvent) -> bool {
        let Some(mut prompt) = self.prompt.take() else { return false };
        match (key.code, prompt.purpose) {
            (KeyCode::Esc, Purpose::Search) => self.page.set_search(""),
            (KeyCode::Esc, Purpose::Filter) | (KeyCode::Enter, Purpose::Search) => {}
            (KeyCode::Enter, Purpose::Filter) => match parse_filter(&prompt.text) {
                Ok(filter) => {
                    self.view.filter = filter;
                    self.show_filtered();
                }
                Err(mistake) => (self.message, self.prompt) = (Some(mistake), Some(prompt)),
            },
            _ => {
                let is_edit = prompt.edit(key);
                if is_edit && prompt.purpose == Purpose::Search {
                    self.page.set_search(&prompt.text);
                }
                self.prompt = Some(prompt);
                let action = keys::action(key);
                return is_edit || !matches!(action, Some(Action::Move(_) | Action::Quit));
            }
        }
        true
    }

    fn move_cursor(&mut self, motion: Motion) {
        match motion {
            Motion::Rows(rows) => self.page.move_by(rows),
            Motion::HalfPages(halves) => {
                let half = (self.window_rows.get() / 2).max(1);
                self.page.move_by(halves * half as isize);
            }
            Motion::Links(direction) => self.page.move_to_link(direction),
        }
    }

    fn show(&mut self, place: Place) {
        if self.page.place != place {
            self.go_to(self.page.subject, place);
        }
    }

    fn show_a_list(&mut self) {
        if !matches!(self.page.place, Place::Subset(_)) {
            self.show(Place::Groups);
        }
    }

    /// Shows a page on which a new filter can be seen at work.
    fn show_filtered(&mut self) {
        self.invalidate();
        if self.page.place != Place::Tree {
            self.show(Place::Groups);
        }
    }

    fn sort_anew(&mut self) {
        self.order = self.order.next(!self.dumps.earlier(self.page.subject).is_empty());
        self.show_a_list();
        self.page.cursor = 0;
        self.invalidate();
    }

    fn go_back(&mut self) {
        match self.history.pop() {
            Some(page) => {
                self.page = page;
                self.refresh();
            }
            None => self.message = Some("This is the first page. q quits.".into()),
        }
    }

    fn open(&mut self) {
        let cursor = self.page.cursor;
        let link = match &self.page.body {
            Body::Sheet(_) => self.page.row().and_then(|row| row.link.clone()),
            Body::Groups(list) => list.place(cursor).map(Link::To),
            Body::Tree(tree) => tree.node(cursor).map(|node| match &node.group {
                Some(id) => Link::To(Place::Stack(id.clone())),
                None => Link::Unfold,
            }),
            Body::Pending => None,
        };
        match link {
            Some(Link::To(place)) => self.go_to(self.page.subject, place),
            Some(Link::Subject(subject)) => self.go_to(subject, Place::Overview),
            Some(Link::Unfold) => self.fold(),
            None => {}
        }
    }

    fn fold(&mut self) {
        let page = &mut self.page;
        if let Body::Tree(tree) = &page.body
            && let Some(node) = tree.node(page.cursor).filter(|_| tree.has_children(page.cursor))
        {
            if !page.folded.remove(tree_list::key(node)) {
                page.folded.insert(tree_list::key(node).to_owned());
            }
            page.is_stale = true;
            self.refresh();
        } else if matches!(page.place, Place::Stack(_)) {
            self.is_unfolded ^= true;
            self.invalidate();
        }
    }

    fn edit(&mut self) -> Option<Effect> {
        let Some(frame) = self.page.frame() else {
            self.message = Some("There is no line of code here. Open a stack first.".into());
            return None;
        };
        match code::locate(self.source.as_deref(), frame) {
            Ok((path, line)) => Some(Effect::Edit { path, line }),
            Err(reason) => {
                self.message = Some(reason);
                None
            }
        }
    }

    fn sample(&mut self) -> Option<Effect> {
        if !self.can_sample {
            self.message =
                Some("Only a single pid, URL, pod or --exec can be sampled again.".into());
            return None;
        }
        let was_sampling = std::mem::replace(&mut self.is_sampling, true);
        (!was_sampling).then_some(Effect::Sample)
    }
}

fn next_grouping(current: &GroupBy) -> GroupBy {
    match current {
        GroupBy::Lines => GroupBy::Functions,
        GroupBy::Functions => GroupBy::TopFrame,
        GroupBy::TopFrame => GroupBy::Creator,
        GroupBy::Creator => GroupBy::Package,
        GroupBy::Package => GroupBy::Label(None),
        _ => GroupBy::Lines,
    }
}
