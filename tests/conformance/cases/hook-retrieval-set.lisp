;; run 0.6
;; Functions choose the chunk, force a failure, and both answer at once.
(clear-all)

(defvar *n* 0)
(defun choose (chunks)
  (model-output "~s" chunks)
  (case *n* (1 (list 'egg 0.02)) (2 0.03) (3 (list (first chunks) 0.01))))
(defun interfere (chunks) (when (and chunks (= (incf *n*) 3)) 0.04))

(define-model hook-retrieval-set
(sgp :seed (5 0) :esc t :lf 0.05 :ans 0.3)
(sgp :retrieval-set-hook choose :retrieval-set-hook interfere)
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
