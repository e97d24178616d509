;; run 0.6
;; A function prices a partial match, except for a rule whose utility another gives.
(clear-all)

(defun price (rule mismatches) (model-output "~s ~s" rule mismatches) (when (< (mp-time) 0.1) 1))
(defun worth (rule) (when (and (eq rule 'ask-round) (> (mp-time) 0.3)) 0.2))

(define-model hook-ppm
(sgp :seed (5 0) :esc t :lf 0.05 :ppm 1 :egs 0.1)
(sgp :ppm-hook price :utility-hook worth)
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
