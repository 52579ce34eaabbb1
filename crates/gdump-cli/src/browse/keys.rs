//! What each key means.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::place::Place;

pub const HELP: [(&str, &str); 17] = [
    ("Down Up, j k", "Move"),
    ("PgDn PgUp, ^F ^B", "Move by a page; ^D ^U by half a page"),
    ("Home End, g G", "Go to the top or the bottom"),
    ("Tab, Shift-Tab", "Go to the next or the previous link"),
    ("Enter, Right, l", "Open what the cursor is on"),
    ("Esc, Left, h", "Go back"),
    ("1 2 3 4", "Show the overview, the groups, the tree, the dumps"),
    ("/", "Search for a function, file:line, state, label or id"),
    ("f", "Filter the groups and the tree"),
    ("i", "Hide or show idle goroutines"),
    ("s", "Sort by count, wait, concern or growth"),
    ("b", "Group by lines, functions, top frame, creator, ..."),
    ("z, Space", "Unfold or fold library frames, or a branch of the tree"),
    ("e", "Open $EDITOR at the line (with --source)"),
    ("r", "Take another sample of a pid, URL, pod or command"),
    ("w", "Show the warnings about the input"),
    ("q, ^C", "Quit; ^Z suspends, and ^L redraws"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    Open,
    Back,
    Show(Place),
    Search,
    Filter,
    ToggleIdle,
    NextOrder,
    NextGrouping,
    Fold,
    Edit,
    Sample,
    Redraw,
    Suspend,
    Quit,
}

/// A negative distance is upwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    HalfPages(isize),
    Links(isize),
}

pub fn action(key: KeyEvent) -> Option<Action> {
    use KeyCode::Char;

    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return Some(match key.code {
            Char('n') => Action::Move(Motion::Rows(1)),
            Char('p') => Action::Move(Motion::Rows(-1)),
            Char('f') => Action::Move(Motion::HalfPages(2)),
            Char('b') => Action::Move(Motion::HalfPages(-2)),
            Char('d') => Action::Move(Motion::HalfPages(1)),
            Char('u') => Action::Move(Motion::HalfPages(-1)),
            Char('l') => Action::Redraw,
            Char('z') => Action::Suspend,
            Char('c') => Action::Quit,
            _ => return None,
        });
    }
    Some(match key.code {
        KeyCode::Down | Char('j') => Action::Move(Motion::Rows(1)),
        KeyCode::Up | Char('k') => Action::Move(Motion::Rows(-1)),
        KeyCode::PageDown => Action::Move(Motion::HalfPages(2)),
        KeyCode::PageUp => Action::Move(Motion::HalfPages(-2)),
        KeyCode::End | Char('G') => Action::Move(Motion::Rows(isize::MAX)),
        KeyCode::Home | Char('g') => Action::Move(Motion::Rows(isize::MIN)),
        KeyCode::Tab => Action::Move(Motion::Links(1)),
        KeyCode::BackTab => Action::Move(Motion::Links(-1)),
        KeyCode::Enter | KeyCode::Right | Char('l') => Action::Open,
        KeyCode::Esc | KeyCode::Left | KeyCode::Backspace | Char('h') => Action::Back,
        Char('1') => Action::Show(Place::Overview),
        Char('2') => Action::Show(Place::Groups),
        Char('3') => Action::Show(Place::Tree),
        Char('4') => Action::Show(Place::Dumps),
        Char('w') => Action::Show(Place::Warnings),
        Char('?') | KeyCode::F(1) => Action::Show(Place::Help),
        Char('/') => Action::Search,
        Char('f') => Action::Filter,
        Char('i') => Action::ToggleIdle,
        Char('s') => Action::NextOrder,
        Char('b') => Action::NextGrouping,
        Char('z' | ' ') => Action::Fold,
        Char('e') => Action::Edit,
        Char('r') => Action::Sample,
        Char('q') => Action::Quit,
        _ => return None,
    })
}
