;; run 5
;; The report of :act, with every term of the equation, a failure and :recently-retrieved.
(define-model activation-trace
  (sgp :esc t :act t :seed (3 0) :bll 0.5 :ol nil :ans 0.3 :pas 0.1 :mas 2 :ga 1 :rt -1 :blc 0.5
       :mp 1)
  (chunk-type job step cue)
  (chunk-type thing shape size)
  (define-chunks round flat)
  (add-dm (ball shape round size 2) (coin shape flat size 1) (moon shape round size 9))
  (sdp moon :creation-time -10 :reference-list (-1 -4))
  (set-similarities (round flat -0.3))
  (goal-focus (step 1 cue round))
  (p exact =goal> step 1 cue =c ==> =goal> step 2 +retrieval> shape =c)
  (p partly =goal> step 2 ?retrieval> state free
   ==> =goal> step 3 +retrieval> shape round - size 1 < size 5)
  (p another =goal> step 3 ?retrieval> state free
   ==> =goal> step 4 +retrieval> shape round :recently-retrieved nil)
  (p none =goal> step 4 ?retrieval> state free ==> =goal> step 5 +retrieval> size 7))
