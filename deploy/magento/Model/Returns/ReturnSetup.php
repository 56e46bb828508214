<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Returns;

use Magento\Framework\AuthorizationInterface;
use Magento\Store\Model\StoreManagerInterface;
use PDO;
use Storehand\Companion\Api\Data\Returns\Choice;
use Storehand\Companion\Api\Data\Returns\Policy;
use Storehand\Companion\Api\Data\Returns\Setup;
use Storehand\Companion\Api\Data\Returns\ViewLabel;
use Storehand\Companion\Api\ReturnSetupInterface;
use Storehand\Companion\Model\Content\Tables;
use Zend_Db_Expr;

class ReturnSetup implements ReturnSetupInterface
{
    // For each list, the table that refers to it, and the column that does so there and in its labels.
    private const LISTS = [
        'status' => ['rma_entity', 'status_id'],
        'reason' => ['rma_entity', 'reason_id'],
        'resolution_type' => ['rma_entity', 'resolution_type_id'],
        'item_condition' => ['rma_item', 'condition_id'],
    ];

    public function __construct(
        private readonly Extension $extension,
        private readonly AuthorizationInterface $authorization,
        private readonly StoreManagerInterface $stores,
        private readonly Tables $tables,
    ) {
    }

    public function get(bool $counted = false): Setup
    {
        $manages = $this->holds('rma_manage');
        $choices = [];
        foreach (array_keys(self::LISTS) as $list) {
            if ($manages || $this->holds("rma_$list")) {
                array_push($choices, ...$this->choices($list, $counted));
            }
        }
        $views = $manages ? array_keys($this->stores->getStores(true)) : [];
        return new Setup($choices, array_map($this->policy(...), $views));
    }

    private function holds(string $resource): bool
    {
        return $this->authorization->isAllowed($this->extension->resource($resource));
    }

    /**
     * @return Choice[]
     */
    private function choices(string $list, bool $counted): array
    {
        [$user, $column] = self::LISTS[$list];
        $uses = $counted
            ? $this->tables->select($user, 'u', [$column, new Zend_Db_Expr('COUNT(*)')])
                ->where("$column IS NOT NULL")->group($column)->query()->fetchAll(PDO::FETCH_KEY_PAIR)
            : null;
        $labels = [];
        foreach ($this->tables->select("rma_{$list}_label", 'l')->order('store_id')->query()->fetchAll() as $row) {
            $labels[$row[$column]][] = new ViewLabel((int) $row['store_id'], $row['label']);
        }
        return array_map(
            fn (array $row) => new Choice(
                $list,
                (int) $row['entity_id'],
                $row['code'],
                $row['label'],
                (int) $row['is_active'],
                (int) $row['sort_order'],
                $labels[$row['entity_id']] ?? [],
                $uses === null ? null : (int) ($uses[$row['entity_id']] ?? 0),
            ),
            $this->tables->select("rma_$list", 'c')->order(['sort_order', 'entity_id'])->query()->fetchAll(),
        );
    }

    private function policy(int $view): Policy
    {
        $config = $this->extension->get('Helper\ModuleConfig');
        return new Policy(
            $view,
            $config->isEnabled($view),
            $config->getReturnPeriod($view),
            $config->getAllowedOrderStatuses($view),
            $config->getAdminNotifyEmail($view) !== '',
        );
    }
}
