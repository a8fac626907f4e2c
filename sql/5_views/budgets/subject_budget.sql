-- The budgets of the report's month, whose cost is in the cents that are printed beside them.
select
    scope,
    subject,
    budget.is_yearly,
    budget.* exclude (is_yearly) replace (budget.cost_before + coalesce(total, 0) + budget.renamed_cost as cost)
from budget
inner join subject_outlook using (month, team)
left join printed_total using (scope, subject)
