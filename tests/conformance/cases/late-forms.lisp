;; run 2
;; Forms that need a running model are carried out in their order: draws, events and chunks.
(defun nudge () (mod-focus step 3))
(define-model late-forms
  (sgp :esc t :seed (4 0) :ans 0.2 :rt -5 :lf 0.1)
  (chunk-type job step)
  (chunk-type number value)
  (add-dm (first value 1))
  (add-dm-fct (list (list 'drawn 'value (act-r-random 100))))
  (add-dm (third value 3))
  (set-base-levels (drawn 2))
  (goal-focus (step 1))
  (schedule-event-relative 1 'nudge :output 'low)
  (schedule-periodic-event 0.7 'mp-time :initial-delay 0.25 :output 'low)
  (p ask =goal> step 1 ==> =goal> step 2 +retrieval> - value nil)
  (p tell =goal> step 3 =retrieval> value =v ==> !output! =v -goal>))
