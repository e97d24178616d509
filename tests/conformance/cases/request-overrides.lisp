;; run 2
;; Per-request parameters, of which :lf-value and :bll-value work in milliseconds.
(clear-all)

(define-model request-overrides
(sgp :seed (2 0) :esc t :bll 0.5 :ol nil :lf 0.05 :rt -2 :mp 1)
(chunk-type fact size)
(chunk-type quiz step)
(add-dm (one size 1) (two size 2))
(set-base-levels (one 3 -20) (two 5 -20))
(goal-focus (step 0))
(p slow =goal> step 0 ==> =goal> step 1 +retrieval> size 1 :lf-value 200)
(p lasting =goal> step 1 =retrieval> ==> =goal> step 2 +retrieval> size 2 :bll-value 0.4)
(p noisy =goal> step 2 =retrieval> ==> =goal> step 3 +retrieval> size 3 :ans-value 0.5)
(p strict =goal> step 3 =retrieval> ==> =goal> step 4 +retrieval> size 3 :mp-value nil :rt-value 0)
(p never-full =goal> step 4 ?retrieval> - buffer empty ==> !output! "wrong")
(p failed =goal> step 4 ?retrieval> buffer failure ==> -goal>)
(spp never-full :u 1)
)
