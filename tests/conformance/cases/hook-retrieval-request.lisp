;; run 0.6
;; Two functions hear each request, and a third is removed again.
(clear-all)

(defun whole (id) (model-output "~s" (chunk-spec-slot-spec (id-to-chunk-spec id))))
(defun operators (id) (model-output "~s" (mapcar #'spec-slot-op (chunk-spec-slot-spec id))))

(define-model hook-retrieval-request
(sgp :seed (5 0) :esc t :lf 0.05)
(sgp :retrieval-request-hook whole :retrieval-request-hook operators)
(sgp :retrieval-request-hook print :retrieval-request-hook (:remove print))
(chunk-type task step cue)
(chunk-type fact kind size)
(define-chunks ask wait round flat)
(add-dm (ball kind round size 1) (egg kind flat size 2) (moon kind round size 3))
(goal-focus (step ask cue round))
(p ask-round =goal> step ask cue round ==> =goal> step wait +retrieval> kind round)
(p ask-flat =goal> step ask cue flat ==> =goal> step wait +retrieval> kind flat - size 1)
(p found =goal> step wait =retrieval> kind =kind size =size
 ==> =goal> step ask cue =kind +imaginal> size =size)
(p lost =goal> step wait ?retrieval> buffer failure ==> =goal> step ask)
)
