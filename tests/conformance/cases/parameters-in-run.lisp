;; run 2
;; sgp and sdp called from rules, which a reset undoes
(clear-all)
(define-model m
(sgp :esc t :bll .5 :ol nil :lf .2 :rt -3)
(chunk-type job step) (chunk-type fact v) (add-dm (a v 1) (b v 1)) (goal-focus (step 1))
(p first =goal> step 1 ==> =goal> step 2 +retrieval> v 1)
(p second =goal> step 2 =retrieval> ==> =goal> step 3 +retrieval> v 1 +imaginal> v 2
   !eval! (sgp :lf .4 :imaginal-delay .1 :bll .4) !eval! (sdp b :creation-time -1 :references 40))
(p third =goal> step 3 =retrieval> ==> =goal> step 4 !eval! (spp fourth :at .1234))
(p fourth =goal> step 4 ==> =goal> step 5))
