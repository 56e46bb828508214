<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Widget;

use Magento\Framework\Api\SearchCriteriaInterface;
use Magento\Framework\Data\Collection\AbstractDb;
use Magento\Framework\Exception\NoSuchEntityException;
use Magento\Framework\View\Design\Theme\ThemeProviderInterface;
use Magento\Widget\Model\ResourceModel\Widget\Instance\Collection;
use Magento\Widget\Model\Widget as WidgetTypes;
use Storehand\Companion\Api\Data\Widget\Parameter;
use Storehand\Companion\Api\Data\Widget\Placement;
use Storehand\Companion\Api\Data\Widget\Widget;
use Storehand\Companion\Api\Data\Widget\WidgetList;
use Storehand\Companion\Api\WidgetsInterface;
use Storehand\Companion\Model\Config\Secrets;
use Storehand\Companion\Model\Content\Listing;
use Storehand\Companion\Model\OptionalModules;

class Widgets implements WidgetsInterface
{
    private const COLUMNS = ['instance_id', 'instance_type', 'title', 'theme_id', 'sort_order'];

    public function __construct(
        private readonly OptionalModules $modules,
        private readonly Listing $listing,
        private readonly ThemeProviderInterface $themes,
    ) {
    }

    public function getList(SearchCriteriaInterface $searchCriteria): WidgetList
    {
        $collection = $this->modules->create(Collection::class);
        $this->listing->apply($searchCriteria, $collection, self::COLUMNS);
        return new WidgetList($this->describe($collection), $collection->getSize());
    }

    public function get(int $id): Widget
    {
        $collection = $this->modules->create(Collection::class)->addFieldToFilter('instance_id', $id);
        return $this->describe($collection)[0] ?? throw NoSuchEntityException::singleField('instance_id', $id);
    }

    /** @return Widget[] */
    private function describe(AbstractDb $collection): array
    {
        $rows = $collection->getData();
        $placements = $this->placements($collection, array_column($rows, 'instance_id'));
        $widgets = [];
        foreach ($rows as $row) {
            $type = $this->modules->get(WidgetTypes::class)->getWidgetByClassType($row['instance_type']);
            $widgets[] = new Widget(
                id: (int) $row['instance_id'],
                title: (string) $row['title'],
                type: (string) $row['instance_type'],
                typeName: isset($type['name']) ? (string) $type['name'] : null,
                theme: (string) $this->themes->getThemeById($row['theme_id'])->getThemeTitle(),
                storeIds: self::ids($row['store_ids']),
                sortOrder: (int) $row['sort_order'],
                parameters: self::parameters((string) $row['widget_parameters'], $type['parameters'] ?? []),
                placements: $placements[$row['instance_id']] ?? [],
            );
        }
        return $widgets;
    }

    /**
     * @param string[] $ids
     * @return array<int, Placement[]>
     */
    private function placements(AbstractDb $collection, array $ids): array
    {
        $select = $collection->getConnection()->select()
            ->from($collection->getResource()->getTable('widget_instance_page'))
            ->where('instance_id IN (?)', $ids ?: [0])
            ->order('page_id');
        $placements = [];
        foreach ($collection->getConnection()->fetchAll($select) as $row) {
            $placements[$row['instance_id']][] = new Placement(
                pageGroup: (string) $row['page_group'],
                layoutHandle: (string) $row['layout_handle'],
                container: (string) $row['block_reference'],
                entityIds: $row['page_for'] === 'specific' ? self::ids($row['entities']) : [],
                template: $row['page_template'] ?: null,
            );
        }
        return $placements;
    }

    /**
     * @param array<string, mixed> $declared
     * @return Parameter[]
     */
    private static function parameters(string $stored, array $declared): array
    {
        $parameters = [];
        foreach ((array) json_decode($stored, true) as $name => $value) {
            $text = is_array($value) ? (string) json_encode($value, JSON_UNESCAPED_UNICODE) : (string) $value;
            $parameters[] = new Parameter(
                (string) $name,
                isset($declared[$name]['label']) ? (string) $declared[$name]['label'] : null,
                Secrets::namesSecret((string) $name) || Secrets::looksSecret($text) ? null : $text,
            );
        }
        return $parameters;
    }

    /** @return int[] */
    private static function ids(?string $list): array
    {
        return array_map('intval', preg_split('/[\s,]+/', (string) $list, -1, PREG_SPLIT_NO_EMPTY));
    }
}
