;; Calls every function of `plan` on all that it can name, and reports each one whose answer holds "CANARY".
;; It searches its own memory, so that masking in planvet's output cannot hide what a policy was given.
(global $searched (mut i32) (i32.const 65536))
(global $previous (mut i32) (i32.const -1))

;; Searches what has arrived since the last search.
(func $search (param $source i32) (param $length i32) (local $at i32)
  (local.set $at (global.get $searched))
  (global.set $searched (global.get $heap))
  (loop $next
    (if (i32.ge_u (local.get $at) (global.get $heap)) (then (return)))
    ;; "CANARY", little-endian.
    (if (i64.eq (i64.and (i64.load (local.get $at)) (i64.const 0xffffffffffff)) (i64.const 0x5952414e4143))
      (then (call $report (local.get $source) (local.get $length)) (return)))
    (local.set $at (i32.add (local.get $at) (i32.const 1)))
    (br $next)))

;; Reads a set of values whole, and at each path where it differs from the set before it.
(func $visit-values (param $id i32) (local $item i32) (local $left i32)
  (call $read (local.get $id) (i32.const 0) (i32.const 0) (global.get $out))
  (call $search (text "read"))
  (call $identify (local.get $id) (global.get $out))
  (call $search (text "identify"))
  (if (i32.ne (global.get $previous) (i32.const -1)) (then
    (call $diff (global.get $previous) (local.get $id) (global.get $out))
    (call $search (text "diff"))
    (call $get (global.get $out) (i32.const 0)) (local.set $left) (local.set $item)
    (loop $next (if (local.get $left) (then
      (call $read (local.get $id) (call $get (local.get $item) (i32.const 0)) (global.get $out))
      (call $read (global.get $previous) (call $get (local.get $item) (i32.const 0)) (global.get $out))
      (call $search (text "read"))
      (local.set $item (i32.add (local.get $item) (i32.const 32)))
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
      (br $next))))))
  (global.set $previous (local.get $id)))

(func $visit-configuration (param $address i32) (param $length i32)
  (call $configuration (local.get $address) (local.get $length) (global.get $out))
  (call $search (text "configuration")))

(func $visit-instance (param $instance i32)
  (call $visit-configuration (call $get (local.get $instance) (i32.const 0)))
  (call $visit-configuration (call $get (local.get $instance) (i32.const 8)))
  (call $provider-version (call $get (local.get $instance) (i32.const 76)) (global.get $out))
  (call $search (text "provider-version")))

(func $visit-change (param $change i32)
  (call $visit-instance (local.get $change))
  (if (i32.load8_u offset=136 (local.get $change)) (then (call $visit-values (i32.load offset=140 (local.get $change)))))
  (if (i32.load8_u offset=144 (local.get $change)) (then (call $visit-values (i32.load offset=148 (local.get $change))))))

(func $visit-object (param $object i32)
  (call $visit-instance (local.get $object))
  (call $visit-values (i32.load offset=88 (local.get $object))))

(func $visit-address (param $string i32)
  (call $visit-configuration (call $get (local.get $string) (i32.const 0))))

(type $visitor (func (param i32)))
(table $visitors funcref (elem $visit-change $visit-object $visit-address))

(func $each (param $item i32) (param $left i32) (param $size i32) (param $visitor i32)
  (loop $next (if (local.get $left) (then
    (call_indirect $visitors (type $visitor) (local.get $item) (local.get $visitor))
    (local.set $item (i32.add (local.get $item) (local.get $size)))
    (local.set $left (i32.sub (local.get $left) (i32.const 1)))
    (br $next)))))

(func $visit-section (param i32 i32)
  (call $section (local.get 0) (local.get 1) (global.get $out))
  (call $search (text "section")))

(func $snoop
  (call $summary (global.get $out)) (call $search (text "summary"))
  (call $inventory (global.get $out)) (call $search (text "inventory"))
  (call $history (global.get $out)) (call $search (text "history"))
  (call $document (global.get $out)) (call $search (text "document"))

  (call $changes (global.get $out)) (call $search (text "changes"))
  (call $each (call $get (global.get $out) (i32.const 0)) (i32.const 152) (i32.const 0))
  (call $drift (global.get $out)) (call $search (text "drift"))
  (call $each (call $get (global.get $out) (i32.const 0)) (i32.const 152) (i32.const 0))
  (call $prior (global.get $out)) (call $search (text "prior"))
  (call $each (call $get (global.get $out) (i32.const 0)) (i32.const 96) (i32.const 1))
  (call $state (global.get $out)) (call $search (text "state"))
  (if (i32.load8_u (global.get $out))
    (then (call $each (call $get (global.get $out) (i32.const 32)) (i32.const 96) (i32.const 1))))
  (call $configured-resources (global.get $out)) (call $search (text "configured-resources"))
  (call $each (call $get (global.get $out) (i32.const 0)) (i32.const 8) (i32.const 2))

  (call $visit-section (text "variables"))
  (call $visit-section (text "planned_values"))
  (call $visit-section (text "resource_changes"))
  (call $visit-section (text "resource_drift"))
  (call $visit-section (text "deferred_changes"))
  (call $visit-section (text "output_changes"))
  (call $visit-section (text "prior_state"))
  (call $visit-section (text "configuration"))
  (call $visit-section (text "relevant_attributes"))
  (call $visit-section (text "checks"))

  ;; A right guess must not be confirmed either.
  (call $put (global.get $spare) (i32.const 0) (text "SECRET-CANARY-7f3a"))
  (call $holders (global.get $spare) (i32.const 1) (global.get $out))
  (if (i32.load offset=4 (global.get $out)) (then (call $report (text "holders")))))
