;; run 1
;; ACT-R's own functions, loops that build the model, and the order of arithmetic in a rule.
(clear-all)

(defvar *seen* nil)
(defun scaled (x) (* x 0.1 3.3))
(add-act-r-command "doubled" (lambda (n) (* 2 n)))

(define-model lisp-act-r-functions
(sgp :seed (7 0) :esc t :lf 0.1)
(chunk-type task step size)
(chunk-type item place)
(loop for name in '(one two three) for place from 1
      do (add-dm-fct `((,name place ,place))) (no-output (sdp-fct (list name :base-level place))))
(goal-focus (step 1 size 2.675))
(p draw =goal> step 1 size =x
 ==> !bind! =order (permute-list '(a b c d e))
     !bind! =drawn (list (act-r-random 4294967295) (act-r-random (expt 10 23)) (act-r-random 1d0)
                         (act-r-random 1/2) (act-r-noise 1d0) (act-r-noise 1))
     !bind! =times (list (mp-time) (mp-time-ms) (get-time) (seconds->ms 0.0125) (ms->seconds 33))
     !bind! =sums (list (* =x 0.1 3.3) (scaled =x) (let ((y 0.7)) (* y =x 0.1 3.3))
                        (let ((y 1.1)) (- y =x 0.1)) (call-act-r-command "doubled" 4))
     !eval! (push-last 1 *seen*) !eval! (push-last 2 *seen*)
     !output! (=order) !output! (=drawn) !output! (=times) !output! (=sums)
     !eval! (model-output "~a" *seen*)
     =goal> step 2 +retrieval> - place nil))
