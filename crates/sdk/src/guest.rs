//! What [`export_policy!`](crate::export_policy) runs inside the sandbox.

use std::mem::ManuallyDrop;
use std::rc::Rc;

use crate::bindings::planvet::policy::report;
use crate::source::Sandbox;
use crate::{Description, Plan, Policy};

pub fn describe(policy: &impl Policy, settings: &str) -> Result<Description, String> {
    report_panics();
    policy.describe(settings)
}

pub fn check(policy: &impl Policy, settings: &str, rules: &[String]) -> Result<(), String> {
    report_panics();
    // The host throws the instance away, so freeing the cached plan would be wasted time.
    let plan = ManuallyDrop::new(Plan::new(Rc::new(Sandbox)));
    policy.check(&plan, settings, rules)
}

fn report_panics() {
    std::panic::set_hook(Box::new(|panic| report::abort(&panic.to_string())));
}

/// Makes this crate a policy.
///
/// Give a name and the [`Rule`](crate::Rule) types, or any one [`Policy`](crate::Policy) value.
/// It also defines `policy()`, which native tests run.
#[macro_export]
macro_rules! export_policy {
    ($name:expr, [$($rule:ty),+ $(,)?] $(,)?) => {
        $crate::export_policy!($crate::RuleSet::new($name)$(.with::<$rule>())+);
    };
    ($policy:expr) => {
        /// This crate's policy.
        pub fn policy() -> impl $crate::Policy {
            $policy
        }

        #[cfg(target_family = "wasm")]
        #[allow(unsafe_code)]
        const _: () = {
            use ::std::{result::Result, string::String, vec::Vec};

            struct Exported;

            impl $crate::bindings::Guest for Exported {
                fn describe(settings: String) -> Result<$crate::Description, String> {
                    $crate::guest::describe(&policy(), &settings)
                }

                fn check(settings: String, rules: Vec<String>) -> Result<(), String> {
                    $crate::guest::check(&policy(), &settings, &rules)
                }
            }

            $crate::bindings::export_world!(Exported with_types_in $crate::bindings);
        };
    };
}
