//! The list of rules. A rule is one file here, named after its id, and one line below.
//!
//! A rule's `DOCS` have these headings, in this order: `## What it does`, `## Why it matters`, `## Example`,
//! `## Fix` and, where there are any, `## Settings` and `## References`.

macro_rules! rules {
    ($($file:ident::$rule:ident,)*) => {
        $(pub mod $file;)*
        planvet_sdk::export_policy!("builtin", [$($file::$rule),*]);
    };
}

rules! {
    // Order and address
    list_reorder_replace::ListReorderReplace,
    index_shift::IndexShift,
    rename_destroy::RenameDestroy,
    unknown_forces_replace::UnknownForcesReplace,
    // Updates that do nothing
    silent_noop_update::SilentNoopUpdate,
    repeated_update::RepeatedUpdate,
    update_not_applied::UpdateNotApplied,
    deferred_update::DeferredUpdate,
    cosmetic_update::CosmeticUpdate,
    // State
    destroy_skipped::DestroySkipped,
    state_lost::StateLost,
    empty_state::EmptyState,
    state_mismatch::StateMismatch,
    forgotten_resource::ForgottenResource,
    // Drift
    deleted_outside::DeletedOutside,
    drift_reverted::DriftReverted,
    phantom_resource::PhantomResource,
    blind_refresh::BlindRefresh,
    // Destruction
    stateful_destroy::StatefulDestroy,
    replace_cascade::ReplaceCascade,
    destroy_blocked::DestroyBlocked,
    protection_removed::ProtectionRemoved,
    scale_to_zero::ScaleToZero,
    mass_destroy::MassDestroy,
    protected_resource::ProtectedResource,
    exposure_widened::ExposureWidened,
    // The plan itself
    errored_plan::ErroredPlan,
    incomplete_plan::IncompletePlan,
    unrecognised_action::UnrecognisedAction,
}
