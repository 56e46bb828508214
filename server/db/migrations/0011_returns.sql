-- Support staff work on returns, whichever RMA module the store has. They do not edit its lists of choices.
-- A role that no longer comments on orders has been put to another use, and is left alone.
UPDATE roles
SET resources = ARRAY(SELECT DISTINCT unnest(resources || '{MageOS_RMA::rma_manage, Magenx_Rma::rma_manage}'))
WHERE name = 'support' AND 'Magento_Sales::comment' = ANY (resources);
