//! Reads what planvet knows beside a plan: states, inventories, saved plans and history.
