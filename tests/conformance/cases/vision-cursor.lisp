;; run 3
;; A cursor that the model sees, :visual-encoding-hook, and :tracking-clear nil.
(defvar *dot* nil)
(defun slowly (from to chunk scale) (model-output "~a ~a ~a ~a" from to chunk scale) 0.2)
(defun vanish () (delete-visicon-features *dot*))
(define-model vision-cursor
  (sgp :tracking-clear nil :visual-encoding-hook slowly)
  (chunk-type job step)
  (goal-focus (step 1))
  (start-hand-at-mouse)
  (install-device '("vision" "cursor" "mouse"))
  (setf *dot* (first (add-visicon-features '(screen-x 100 screen-y 50 color red))))
  (schedule-event 2 'vanish)
  (p find =goal> step 1 ==> =goal> step 2 +visual-location> color red)
  (p point =goal> step 2 =visual-location>
   ==> =goal> step 3
   +visual> cmd move-attention screen-pos =visual-location
   +manual> cmd move-cursor loc =visual-location)
  (p track =goal> step 3 =visual> ==> =goal> step 4 +visual> cmd start-tracking)
  (p tell =goal> step 4 =visual> value "mouse" ==> !output! seen -goal>))
