//! Lists each object that somebody probably holds, with its waiters and its holder.
//!
//! `cargo run -p gdump-examples --example walk_graph testdata/faults/lock-order.14m.txt.gz`

use gdump::graph::{EdgeKind, Node};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: walk_graph FILE")?;
    for analysis in gdump::parse_file(path)?.dumps.into_iter().map(gdump::analyze) {
        let graph = analysis.graph();
        for held in graph.links().filter(|link| link.edge.kind == EdgeKind::HeldBy) {
            if let (Some(Node::Object(object)), Some(&Node::Group(holder))) =
                (graph.node(held.from), graph.node(held.to))
            {
                let waiters: u64 = graph.links_to(held.from).map(|link| link.edge.goroutines).sum();
                println!(
                    "{waiters} wait for {}, held by {}",
                    object.label,
                    analysis.groups()[holder].name
                );
                println!("  because {}", held.edge.inferred.unwrap_or("the dump says so"));
            }
        }
    }
    Ok(())
}
