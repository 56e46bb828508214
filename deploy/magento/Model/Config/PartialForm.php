<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Config\Model\Config;
use Magento\Framework\DB\Transaction;

/**
 * Saves `groups`, while backend models see `whole_form`.
 *
 * The admin panel posts a whole section, and some backend models count on that: a schedule's
 * frequency is combined with the time beside it. Saving the neighbours too would rewrite them.
 */
class PartialForm extends Config
{
    // phpcs:ignore PSR2.Methods.MethodDeclaration.Underscore
    protected function _processGroup(
        $groupId,
        array $groupData,
        array $groups,
        $sectionPath,
        array &$extraOldGroups,
        array &$oldConfig,
        Transaction $saveTransaction,
        Transaction $deleteTransaction
    ) {
        parent::_processGroup(
            $groupId,
            $groupData,
            $this->getData('whole_form'),
            $sectionPath,
            $extraOldGroups,
            $oldConfig,
            $saveTransaction,
            $deleteTransaction,
        );
    }
}
