//! Runs a coarse lattice, then every column on the lattice's rows, and halves the tiles in which outcomes differ.

use retry_storm_engine::Outcome;

use crate::figures::Figures;

/// Tiles along each side of the first lattice.
const FIRST_TILES: usize = 4;
/// Above this normal load over capacity, chance decides a recovery, so a cell says little about its neighbours.
const MARGINAL_UTILISATION: f64 = 0.9;

#[derive(Clone, Default)]
pub(super) struct Cell {
    /// Simulated, or taken from the corners of its tile. `None` while unknown, and if the run failed.
    pub outcome: Option<Outcome>,
    /// `Some(None)` for a run that was refused or livelocked.
    pub run: Option<Option<Figures>>,
}

/// Both ends of each side are included, so neighbours share a border.
#[derive(Clone, Copy)]
struct Tile {
    rows: [usize; 2],
    columns: [usize; 2],
}

impl Tile {
    fn corners(self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.into_iter().flat_map(move |row| self.columns.map(|column| (row, column)))
    }

    fn cells(self) -> impl Iterator<Item = (usize, usize)> {
        (self.rows[0]..=self.rows[1])
            .flat_map(move |row| (self.columns[0]..=self.columns[1]).map(move |column| (row, column)))
    }

    fn split(self, row_parts: usize, column_parts: usize) -> Vec<Self> {
        let cut = |[from, to]: [usize; 2], parts: usize| {
            let parts = parts.min(to - from).max(1);
            (0..parts).map(move |part| [part, part + 1].map(|edge| from + (to - from) * edge / parts))
        };
        let across = |rows| cut(self.columns, column_parts).map(move |columns| Self { rows, columns });
        cut(self.rows, row_parts).flat_map(across).collect()
    }

    /// Halved if the outcome changes from row to row, or a corner survives with almost no spare capacity.
    /// A neighbour's finer corners lie on this tile's
    /// border, so an edge is followed into it.
    fn refined(self, grid: &[Vec<Cell>], runs_every_cell: bool) -> Vec<Self> {
        let differs = |(row, column): (usize, usize)| {
            grid[row][column].run.is_some() && grid[row][column].outcome != grid[self.rows[0]][column].outcome
        };
        let is_marginal = |(row, column): (usize, usize)| {
            let run = grid[row][column].run.as_ref().and_then(Option::as_ref);
            run.is_some_and(|run| run.survives() && run.normal.utilisation() > Some(MARGINAL_UTILISATION))
        };
        let needs_split = runs_every_cell || self.cells().any(differs) || self.corners().any(is_marginal);
        self.split(1 + usize::from(needs_split), 1)
    }
}

/// `run` gives `None` for a result that is not in yet. The flag says whether the grid is final.
pub(super) fn refine(
    (rows, columns): (usize, usize),
    runs_every_cell: bool,
    mut run: impl FnMut(usize, usize) -> Option<Option<Figures>>,
) -> (Vec<Vec<Cell>>, bool) {
    let mut grid = vec![vec![Cell::default(); columns]; rows];
    let mut tiles = Tile { rows: [0, rows - 1], columns: [0, columns - 1] }.split(FIRST_TILES, FIRST_TILES);
    loop {
        let mut is_waiting = false;
        for (row, column) in tiles.iter().flat_map(|tile| tile.corners()) {
            if grid[row][column].run.is_none() {
                match run(row, column) {
                    Some(run) => {
                        grid[row][column] =
                            Cell { outcome: run.as_ref().map(|run| run.outcome), run: Some(run) }
                    }
                    None => is_waiting = true,
                }
            }
        }
        tiles.iter().for_each(|tile| fill(&mut grid, *tile));
        if is_waiting {
            return (grid, false);
        }
        // A limit is stated in columns, so each column is run on every row of the lattice.
        let split = |tile: &Tile| match tile.columns[1] - tile.columns[0] {
            0 | 1 => tile.refined(&grid, runs_every_cell),
            width => tile.split(1, width),
        };
        let finer: Vec<Tile> = tiles.iter().flat_map(split).collect();
        if finer.len() == tiles.len() {
            return (grid, true);
        }
        tiles = finer;
    }
}

/// Gives each cell that was not run the outcome of its nearest corner, if that is in.
fn fill(grid: &mut [Vec<Cell>], tile: Tile) {
    let nearest = |at: usize, [from, to]: [usize; 2]| if at - from <= to - at { from } else { to };
    for (row, column) in tile.cells() {
        let corner = &grid[nearest(row, tile.rows)][nearest(column, tile.columns)];
        if corner.run.is_some() && grid[row][column].run.is_none() {
            grid[row][column].outcome = corner.outcome;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks a 33 by 33 map against the truth, and says how many cells were run.
    fn runs_to_find(is_stuck: impl Fn(usize, usize) -> bool) -> usize {
        let truth = |row, column| if is_stuck(row, column) { Outcome::Stuck } else { Outcome::Recovered };
        let run = |row, column| Some(Some(Figures { outcome: truth(row, column), ..Figures::default() }));
        let (grid, is_final) = refine((33, 33), false, run);
        assert!(is_final);
        for (row, column) in (Tile { rows: [0, 32], columns: [0, 32] }).cells() {
            assert_eq!(grid[row][column].outcome, Some(truth(row, column)), "row {row}, column {column}");
        }
        grid.iter().flatten().filter(|cell| cell.run.is_some()).count()
    }

    #[test]
    fn a_straight_edge_or_a_narrow_band_is_found_along_the_lattice() {
        assert_eq!(runs_to_find(|_, column| column > 20), 5 * 33);
        assert_eq!(runs_to_find(|_, column| column != 11), 5 * 33);
        assert_eq!(runs_to_find(|row, _| row > 2), (5 + 3) * 33);
    }

    #[test]
    fn a_curved_edge_is_found_exactly() {
        for level in (10..1000).step_by(37) {
            assert!(runs_to_find(|row, column| row * column > level) < 400);
        }
    }

    #[test]
    fn an_edge_is_followed_into_a_tile_whose_corners_agree() {
        runs_to_find(|row, column| (row < 6 && column < 6) || ((3..6).contains(&row) && column < 11));
    }
}
