;; run 0.6
;; A function reads the request and gives a chunk's whole mismatch.
(clear-all)

(defun mismatch-of (chunk request)
  (let ((test (first (chunk-spec-slot-spec request 'kind))))
    (unless (eq (spec-slot-value test) (chunk-slot-value-fct chunk (spec-slot-name test))) 0.2)))

(define-model hook-partial-matching
(sgp :seed (5 0) :esc t :lf 0.05 :mp 2 :ans 0.3)
(sgp :partial-matching-hook mismatch-of)
(chunk-type task step cue)
(chunk-type fact kind size)
(define-chunks ask wait round flat)
(add-dm (ball kind round size 1) (egg kind flat size 2) (moon kind round size 3))
(set-similarities (round flat -0.3))
(goal-focus (step ask cue round))
(p ask-round =goal> step ask cue round ==> =goal> step wait +retrieval> kind round)
(p ask-flat =goal> step ask cue flat ==> =goal> step wait +retrieval> kind flat - size 1)
(p found =goal> step wait =retrieval> kind =kind size =size
 ==> =goal> step ask cue =kind +imaginal> size =size)
(p lost =goal> step wait ?retrieval> buffer failure ==> =goal> step ask)
)
