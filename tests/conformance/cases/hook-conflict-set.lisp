;; run 0.6
;; Functions choose a rule, cancel a choice, answer wrongly, and answer at once.
(clear-all)

(defvar *n* 0)
(defun choose (rules)
  (model-output "~s" rules)
  (case *n* ((1 6) (car (last rules))) (2 "'not yet'") (4 'nonsense)))
(defun interfere (rules) (when (= (incf *n*) 6) (first rules)))

(define-model hook-conflict-set
(sgp :seed (5 0) :esc t :lf 0.05 :ppm 1 :er t :egs 0.2)
(sgp :conflict-set-hook choose :conflict-set-hook interfere)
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
