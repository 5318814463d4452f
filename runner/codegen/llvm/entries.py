"""The LLVM functions through which Python enters a module."""

REPEATED = """
define i32 @{name}({passed}, i64 %count) nounwind {{
entry:
br label %loop
loop:
%left = phi i64 [%count, %entry], [%fewer, %next]
%status = call i32 {function}({passed})
%ok = icmp eq i32 %status, 0
br i1 %ok, label %next, label %done
next:
%fewer = sub i64 %left, 1
%more = icmp sgt i64 %fewer, 0
br i1 %more, label %loop, label %done
done:
ret i32 %status
}}"""
"""Runs a procedure `count` times over, or until it returns a status."""

EACH_MEMORY = """
define i32 @each(ptr %function, ptr %first, ptr %tables, ptr %outside, i64 %count, i64 %bytes, i64 %memories,
                 ptr %statuses, double %wanted) {
entry:
br label %loop
loop:
%index = phi i64 [0, %entry], [%following, %next]
%earlier = phi i32 [0, %entry], [%all, %next]
%offset = mul i64 %index, %bytes
%place = getelementptr i8, ptr %statuses, i64 %offset
%old = load double, ptr %place
%chosen = fcmp oeq double %old, %wanted
br i1 %chosen, label %call, label %next
call:
%memory = getelementptr i8, ptr %first, i64 %offset
%status = call i32 %function(ptr %memory, ptr %tables, ptr %outside, i64 %count)
%new = sitofp i32 %status to double
store double %new, ptr %place
br label %next
next:
%given = phi i32 [0, %loop], [%status, %call]
%all = or i32 %earlier, %given
%following = add i64 %index, 1
%more = icmp ult i64 %following, %memories
br i1 %more, label %loop, label %done
done:
ret i32 %all
}"""
"""Calls one of the entries on each of several memories whose status is the wanted one, and keeps the new status.

The statuses lie as far apart as the memories. It returns 0 if all the calls did.
"""
