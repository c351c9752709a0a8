//! A working tree's specs at one moment, and how they hang together.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::{Arc, OnceLock};

use model::{Error, RelPath, Relation, Result, Severity, SpecProblem};
use rayon::prelude::*;

use crate::govern::Governance;
use crate::{Claim, Places, Read, Spec, Text, check};

/// A working tree's specs and their links. Inside the crate, a spec is known by its index in
/// `specs`.
#[derive(Default)]
pub struct Graph {
    /// The specs, in path order.
    pub(crate) specs: Vec<Arc<Spec>>,
    /// Every file that discovery passed, in path order.
    pub(crate) files: Vec<RelPath>,
    /// Each id's spec: the first, if several have that id.
    pub(crate) by_id: HashMap<String, usize>,
    governance: OnceLock<Governance>,
    problems: OnceLock<Vec<SpecProblem>>,
    claimed: OnceLock<Claimed>,
}

/// By file, the places of the specs and of their claims that link to it.
type Claimed = HashMap<RelPath, Vec<(usize, usize)>>;

/// A spec, so many steps from where a query began.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub spec: &'a Spec,
    pub depth: u32,
}

impl Graph {
    pub(crate) fn new(specs: Vec<Arc<Spec>>, files: Vec<RelPath>) -> Self {
        let named = specs.iter().enumerate().rev().filter(|(_, spec)| !spec.id.is_empty());
        let by_id = named.map(|(at, spec)| (spec.id.clone(), at)).collect();
        Self {
            specs,
            files,
            by_id,
            governance: OnceLock::new(),
            problems: OnceLock::new(),
            claimed: OnceLock::new(),
        }
    }

    /// The graph of a version in which only the paths that `changed` differ. It knows no other files.
    pub fn after(
        self: &Arc<Self>,
        places: &Places,
        changed: &[RelPath],
        read: Read,
    ) -> Result<Arc<Self>> {
        let mut changes = Vec::new();
        for path in changed.iter().filter(|path| Places::may_hold(path)) {
            let spec = read(path)?.and_then(|bytes| places.read(path, &Text::of(&bytes)));
            changes.extend((spec.is_some() || self.at(path).is_some()).then_some((path, spec)));
        }
        if changes.is_empty() {
            return Ok(self.clone());
        }
        let changed: HashSet<_> = changes.iter().map(|(path, _)| *path).collect();
        let mut specs: Vec<_> =
            self.specs.iter().filter(|it| !changed.contains(&it.path)).cloned().collect();
        specs.extend(changes.into_iter().filter_map(|(_, spec)| spec.map(Arc::new)));
        specs.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Arc::new(Self::new(specs, Vec::new())))
    }

    /// The links to a file, each with its spec.
    pub fn claiming(&self, path: &RelPath) -> impl Iterator<Item = (&Spec, &Claim)> + use<'_> {
        let places = self.claimed().get(path).into_iter().flatten();
        places.map(|&(at, claim)| (&*self.specs[at], &self.specs[at].claims()[claim]))
    }

    pub(crate) fn claimed(&self) -> &Claimed {
        self.claimed.get_or_init(|| {
            self.specs.par_iter().for_each(|spec| _ = spec.claims());
            let mut claimed = Claimed::new();
            for (at, spec) in self.specs().enumerate().filter(|(_, spec)| spec.holds()) {
                for (nth, claim) in spec.claims().iter().enumerate() {
                    claimed.entry(claim.target.file.clone()).or_default().push((at, nth));
                }
            }
            claimed
        })
    }

    pub(crate) fn is_of(&self, specs: &[Arc<Spec>], files: &[RelPath]) -> bool {
        self.files == files && self.specs.iter().map(Arc::as_ptr).eq(specs.iter().map(Arc::as_ptr))
    }

    /// Every spec in path order, broken ones too.
    pub fn specs(&self) -> impl ExactSizeIterator<Item = &Spec> {
        self.specs.iter().map(Arc::as_ref)
    }

    pub fn named(&self, id: &str) -> Option<&Spec> {
        Some(&self.specs[*self.by_id.get(id)?])
    }

    pub fn require(&self, id: &str) -> Result<&Spec> {
        self.named(id).ok_or_else(|| {
            Error::not_found(format!("No spec has the id `{id}`.")).hint(
                match self.closest_id(id) {
                    Some(like) => format!("Did you mean `{like}`?"),
                    None => "Search the specs for it.".to_owned(),
                },
            )
        })
    }

    pub fn at(&self, path: &RelPath) -> Option<&Spec> {
        Some(&self.specs[self.place_of(path)?])
    }

    /// Every problem, by file and line.
    pub fn problems(&self) -> &[SpecProblem] {
        self.problems.get_or_init(|| check::problems(self))
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.problems().iter().filter(|problem| problem.severity == severity).count()
    }

    pub fn problems_of(&self, spec: &Spec) -> &[SpecProblem] {
        let all = self.problems();
        let rest = &all[all.partition_point(|problem| problem.path < spec.path)..];
        &rest[..rest.partition_point(|problem| problem.path == spec.path)]
    }

    /// The specs that name this one.
    pub fn backlinks(&self, spec: &Spec) -> Vec<(Relation, &Spec)> {
        let mut found = Vec::new();
        for from in self.specs().filter(|from| from.path != spec.path) {
            let mut relations = HashSet::new();
            let links = from.links.iter().filter(|link| link.id == spec.id);
            let once = links.filter(|link| relations.insert(link.relation));
            found.extend(once.map(|link| (link.relation, from)));
        }
        found
    }

    /// Every spec once, each after its parent. A cycle of parents is cut at one of its members.
    pub fn tree(&self) -> Vec<Placed<'_>> {
        let all = || 0..self.specs.len();
        let mut roots: Vec<_> = all().filter(|at| self.parent(*at).is_none()).collect();
        let mut children = vec![Vec::new(); self.specs.len()];
        all().for_each(|at| self.parent(at).into_iter().for_each(|above| children[above].push(at)));
        children.iter_mut().chain([&mut roots]).for_each(|siblings| self.arrange(siblings));
        let cycles = check::cycles(self, Relation::Parent);
        roots.extend(cycles.iter().filter_map(|cycle| cycle.iter().min()));

        let (mut tree, mut placed) = (Vec::new(), vec![false; self.specs.len()]);
        let mut pending: Vec<_> = roots.into_iter().rev().map(|root| (root, 0)).collect();
        while let Some((at, depth)) = pending.pop() {
            if !std::mem::replace(&mut placed[at], true) {
                tree.push(Placed { spec: &self.specs[at], depth });
                pending.extend(children[at].iter().rev().map(|child| (*child, depth + 1)));
            }
        }
        tree
    }

    /// The spec, its parent, and so on up.
    pub fn ancestors<'a>(&'a self, spec: &'a Spec) -> Vec<Placed<'a>> {
        let mut seen = HashSet::new();
        let above = |spec: &&Spec| self.named(spec.linked(Relation::Parent).next()?);
        let line = std::iter::successors(Some(spec), above).take_while(|it| seen.insert(&it.path));
        line.zip(0..).map(|(spec, depth)| Placed { spec, depth }).collect()
    }

    /// The spec and those below it, each after its parent.
    pub fn subtree(&self, spec: &Spec) -> Vec<Placed<'_>> {
        let mut tree = self.tree().into_iter().skip_while(|it| it.spec.path != spec.path);
        let Some(top) = tree.next() else { return Vec::new() };
        let all = [top].into_iter().chain(tree.take_while(|it| it.depth > top.depth));
        all.map(|it| Placed { depth: it.depth - top.depth, ..it }).collect()
    }

    /// All that these relations join to the spec, in either direction, nearest first.
    pub fn neighbours(&self, spec: &Spec, relations: &[Relation]) -> Vec<Placed<'_>> {
        let edges: Vec<_> = (0..self.specs.len())
            .flat_map(|from| relations.iter().map(move |relation| (from, *relation)))
            .flat_map(|(from, relation)| self.targets(from, relation).map(move |to| (from, to)))
            .collect();
        // What a spec depends on comes before the many that may depend on it.
        let mut beside = vec![Vec::new(); self.specs.len()];
        edges.iter().for_each(|&(from, to)| beside[from].push(to));
        edges.iter().for_each(|&(from, to)| beside[to].push(from));

        let (mut found, mut seen) = (Vec::new(), vec![false; self.specs.len()]);
        let mut pending: VecDeque<_> =
            self.place_of(&spec.path).map(|at| (at, 0)).into_iter().collect();
        while let Some((at, depth)) = pending.pop_front() {
            if !std::mem::replace(&mut seen[at], true) {
                found.push(Placed { spec: &self.specs[at], depth });
                pending.extend(beside[at].iter().map(|next| (*next, depth + 1)));
            }
        }
        found
    }

    /// An id that `id` could be a typo for.
    pub(crate) fn closest_id(&self, id: &str) -> Option<&str> {
        let wanted = id.to_lowercase();
        let slips = (wanted.chars().count() / 4).clamp(1, 3);
        let ids = self.specs().map(|spec| spec.id.as_str()).filter(|id| !id.is_empty());
        let near = ids.filter(|other| other.len().abs_diff(id.len()) <= slips && id.len() < 200);
        let scored =
            near.map(|other| (strsim::osa_distance(&wanted, &other.to_lowercase()), other));
        scored.min().filter(|(distance, _)| *distance <= slips).map(|(_, other)| other)
    }

    pub(crate) fn place_of(&self, path: &RelPath) -> Option<usize> {
        self.specs.binary_search_by(|spec| spec.path.cmp(path)).ok()
    }

    pub(crate) fn targets(&self, from: usize, relation: Relation) -> impl Iterator<Item = usize> {
        self.specs[from].linked(relation).filter_map(|id| self.by_id.get(id).copied())
    }

    pub(crate) fn governance(&self) -> &Governance {
        self.governance.get_or_init(|| Governance::of(&self.specs))
    }

    fn parent(&self, at: usize) -> Option<usize> {
        self.targets(at, Relation::Parent).next()
    }

    /// Sorts siblings from the widest kind of spec to the narrowest, and otherwise by path.
    fn arrange(&self, siblings: &mut [usize]) {
        siblings.sort_by_key(|at| match self.specs[*at].kind.as_str() {
            "goal-and-requirements" => 0,
            "architecture-design" => 1,
            "task-spec" => 3,
            "" => 4,
            _ => 2,
        });
    }
}
