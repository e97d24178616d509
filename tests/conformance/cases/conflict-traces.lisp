;; run 0.2
;; The reports of :crt, :cst and :ult.
(define-model conflict-traces
  (sgp :esc t :crt t :cst t :ul t :ult t :egs 0.2 :seed (2 0))
  (chunk-type job step count note)
  (goal-focus (step 1 count 3))
  (p small =goal> step 1 count =n ==> =goal> step 2 note =n)
  (p large =goal> step 1 > count 2 ?imaginal> state free ==> =goal> step 2 note 0)
  (p noted =goal> note =x step 2 ==> =goal> step 3)
  (p never =goal> count =n !eval! (> =n 5) ==> -goal>)
  (p last =goal> step 3 ==> -goal>)
  (spp noted :reward 4)
  (spp last :reward t))
