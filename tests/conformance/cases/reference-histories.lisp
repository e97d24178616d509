;; run 2
;; sdp in its several forms, applied in order, under the hybrid base-level equation.
(clear-all)

(define-model reference-histories
(sgp :esc t :bll 0.5 :ol 2 :lf 0.1 :rt -5)
(chunk-type word-entry rank)
(chunk-type drill rank asked)
(add-dm (w1 rank 1) (w2 rank 2) (w3 rank 3) (w4 rank 4))
(sdp (w1 :creation-time -100 :reference-count 9)
     (w2 :creation-time -100 :references 9))
(sdp (w3 w4) :creation-time -50 :reference-count 4 :reference-list (-2 -30))
(sdp w4 :reference-count 20)
(goal-focus (rank 1))
(p ask =goal> rank =r asked nil ==> =goal> asked t +retrieval> rank =r)
(p next =goal> asked t =retrieval> rank =r
 ==> !bind! =n (1+ (mod =r 4)) =goal> rank =n asked nil)
)
