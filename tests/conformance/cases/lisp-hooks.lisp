;; run 3
;; The model's own functions decide similarities, utilities and rewards, and hear of each firing.
(clear-all)

(defvar *fired* nil)
(defun closeness (a b) (when (and (numberp a) (numberp b)) (/ (abs (- a b)) -10.0)))
(defun note-firing (rule) (push rule *fired*) nil)
(defun eagerness (rule) (when (and (eq rule 'rest) (> (length *fired*) 11)) 30))
(defun bias (rule) (if (eq rule 'ask-high) 0.4 0))
(defun share (rule reward seconds) (when (eq rule 'ask-high) (- (* seconds reward))))

(define-model lisp-hooks
(sgp :seed (3 0) :esc t :mp 2 :rt -5 :lf 0.05 :ans 0.2 :ul t :egs 0.5 :sim-hook closeness
     :cycle-hook note-firing :utility-hook eagerness :utility-offsets bias :reward-hook share)
(chunk-type task step)
(chunk-type fact size)
(define-chunks ask wait)
(add-dm (small size 2) (medium size 6) (large size 15))
(goal-focus (step ask))
(p ask-low =goal> step ask ==> =goal> step wait +retrieval> size 3)
(p ask-high =goal> step ask ==> =goal> step wait +retrieval> size 12)
(p rest =goal> step ask ==> !eval! (model-output "~s ~s" (length *fired*) (last *fired*)) -goal>)
(p found =goal> step wait =retrieval> size =s ==> !output! =s =goal> step ask)
(spp rest :u -20)
(spp found :reward 2)
)
