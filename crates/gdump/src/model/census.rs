//! Counts the library objects that the goroutines belong to.

use super::{GroupIndex, Model};
use crate::ThingCount;
use crate::catalog::ThingId;

#[derive(Debug)]
pub(crate) struct Census {
    /// By thing.
    entries: Vec<Population>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Population {
    /// How many of the thing there are, or 0 if no goroutine counts them.
    pub objects: u64,
    pub goroutines: u64,
    pub groups: Vec<GroupIndex>,
}

impl Census {
    pub fn new(model: &Model) -> Self {
        let mut entries = vec![Population::default(); model.catalog().thing_count()];
        for stack in model.stacks() {
            let Some(thing) = stack.facts.thing else { continue };
            let population = &mut entries[thing];
            population.objects += if stack.facts.counts_thing { stack.count } else { 0 };
            population.goroutines += stack.count;
            population.groups.push(stack.index);
        }
        Self { entries }
    }

    pub fn of(&self, thing: ThingId) -> &Population {
        &self.entries[thing]
    }

    /// The things present, wholes before their parts.
    pub fn present(&self) -> impl Iterator<Item = (ThingId, &Population)> {
        self.entries.iter().enumerate().filter(|(_, population)| population.goroutines > 0)
    }

    /// How many goroutines a thing has, with those of its parts.
    pub fn goroutines_of(&self, whole: ThingId, model: &Model) -> u64 {
        self.parts_of(whole, model).map(|(_, part)| part.goroutines).sum()
    }

    /// The thing itself and its parts, where present.
    pub fn parts_of(
        &self,
        whole: ThingId,
        model: &Model,
    ) -> impl Iterator<Item = (ThingId, &Population)> {
        self.present().filter(move |(part, _)| model.catalog().belongs_to(*part, whole))
    }

    /// The things that can be counted, those with the most goroutines first.
    pub fn counts(&self, model: &Model) -> Vec<(ThingId, ThingCount)> {
        let count = |(thing, population): (ThingId, &Population)| {
            let name = model.catalog().thing(thing).name.clone();
            (
                thing,
                ThingCount {
                    name,
                    count: population.objects,
                    goroutines: self.goroutines_of(thing, model),
                },
            )
        };
        let mut things: Vec<_> =
            self.present().filter(|(_, population)| population.objects > 0).map(count).collect();
        things.sort_by_key(|(_, thing)| std::cmp::Reverse(thing.goroutines));
        things
    }

    /// Those worth naming. A part that is no more numerous than its whole goes without saying.
    pub fn summary(&self, model: &Model) -> Vec<ThingCount> {
        let is_implied = |id: ThingId, count: u64| {
            model.catalog().whole_of(id).is_some_and(|whole| count <= self.of(whole).objects)
        };
        self.counts(model)
            .into_iter()
            .filter(|(id, thing)| !is_implied(*id, thing.count))
            .map(|(_, thing)| thing)
            .collect()
    }
}
