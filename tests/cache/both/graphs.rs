//! Seeded random graphs with cycles, whose bodies recover from some failures and pass others on.

use errframe::Maybe;

use super::cached;
use crate::support::{Count, like_a_job, pool_with_stack};

#[derive(Debug)]
struct Edge {
    to: usize,
    recovers: bool,
    /// Whether the body first lets its worker run another job.
    yields: bool,
    looks_like_a_job: bool,
}

#[derive(Debug)]
pub(super) struct Graph {
    edges: Vec<Vec<Edge>>,
    /// The nodes to ask for.
    pub(super) roots: Vec<usize>,
}

/// Returns graphs of so many `nodes`, each with fewer than `edges`, of which this percentage recover.
pub(super) fn graphs(nodes: usize, edges: usize, recovering: usize) -> impl Iterator<Item = Graph> {
    let mut seed = 1_u64;
    let mut below = move |end: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % end
    };
    std::iter::repeat_with(move || Graph {
        edges: Vec::from_iter((0..nodes).map(|_| {
            Vec::from_iter((0..below(edges)).map(|_| Edge {
                to: below(nodes),
                recovers: below(100) < recovering,
                yields: below(3) == 0,
                looks_like_a_job: false,
            }))
        })),
        roots: Vec::from_iter((0..8).map(|_| below(nodes))),
    })
}

/// A graph as a cache with no results sees it.
pub(super) struct Fresh<'a> {
    graph: &'a Graph,
    round: usize,
    runs: Count,
}

impl Graph {
    pub(super) fn fresh(&self) -> Fresh<'_> {
        static ROUNDS: Count = Count::new();
        Fresh { graph: self, round: ROUNDS.add(), runs: Count::new() }
    }
}

impl Fresh<'_> {
    /// Returns a digest of all the calls beneath `node`, unless that fails.
    pub(super) fn ask(&self, node: usize) -> Option<usize> {
        self.digest(node).ok()
    }

    #[cached(key: (usize, usize) = (self.round, node))]
    fn digest(&self, node: usize) -> Maybe<usize> {
        let edges = &self.graph.edges;
        assert!(self.runs.add() < 40 * edges.len());
        edges[node].iter().try_fold(node + 1, |sum, edge| {
            edge.yields.then(rayon::yield_local);
            let call = || self.digest(edge.to);
            let part = if edge.looks_like_a_job { like_a_job(call) } else { call() };
            let part = part.or_else(|error| if edge.recovers { Ok(0) } else { Err(error) });
            Ok(sum.wrapping_mul(1_000_003) ^ part?)
        })
    }
}

#[test]
fn failures_that_are_passed_on_make_no_answer_depend_on_earlier_calls() {
    for graph in graphs(20, 4, 85).take(500) {
        let cache = graph.fresh();
        for &root in &graph.roots {
            assert_eq!(cache.ask(root), graph.fresh().ask(root), "{root} in {graph:?}");
        }
    }
}

/// Makes one call in so many look like a job.
fn check_on_a_pool(one_in: usize, graphs: impl Iterator<Item = Graph>) {
    let pool = pool_with_stack(16 << 20);
    for mut graph in graphs {
        for (number, edge) in graph.edges.iter_mut().flatten().enumerate() {
            (edge.yields, edge.looks_like_a_job) = (false, number % one_in == 0);
        }
        let answer = || graph.fresh().ask(0);
        assert_eq!(pool.install(answer), answer(), "{graph:?}");
    }
}

#[test]
fn calls_that_look_like_jobs_give_the_same_answer_on_a_pool() {
    check_on_a_pool(1, graphs(6, 4, 75).take(1000));
    check_on_a_pool(1, graphs(20, 5, 100).take(300));
    check_on_a_pool(4, graphs(20, 4, 100).take(500));
}

#[test]
fn many_cycles_of_calls_that_look_like_jobs_take_no_exponential_time() {
    check_on_a_pool(1, graphs(200, 7, 100).take(10));
}
