<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Media;

use Generator;
use Magento\Catalog\Api\Data\CategoryInterface;
use Magento\Catalog\Api\Data\ProductInterface;
use Magento\Framework\App\ResourceConnection;
use Magento\Framework\DB\Select;
use Magento\Framework\EntityManager\MetadataPool;
use Storehand\Companion\Api\Data\Media\AssetUse;
use Storehand\Companion\Model\Content\Tables;

/**
 * Finds the content that mentions an image, by reading the content itself.
 *
 * Magento's index of uses is empty until a queue consumer has run, and leaves out widgets, e-mails and settings.
 */
class Uses
{
    private const MOST = 20;
    private const CATEGORY_IMAGES = 'catalog/category';
    // kind, table, the column that names a row, the column to search
    private const PLACES = [
        ['CMS page', 'cms_page', 'identifier', 'content'],
        ['CMS block', 'cms_block', 'identifier', 'content'],
        ['widget', 'widget_instance', 'title', 'widget_parameters'],
        ['e-mail template', 'email_template', 'template_code', 'template_text'],
        ['newsletter template', 'newsletter_template', 'template_code', 'template_text'],
        ['checkout agreement', 'checkout_agreement', 'name', 'content'],
        ['Page Builder template', 'pagebuilder_template', 'name', 'template'],
        ['setting', 'core_config_data', 'path', 'value'],
    ];
    private const ENTITIES = [
        ['category', CategoryInterface::class, 'catalog_category_entity', 'entity_id'],
        ['product', ProductInterface::class, 'catalog_product_entity', 'sku'],
    ];

    public function __construct(
        private readonly Tables $tables,
        private readonly ResourceConnection $resource,
        private readonly MetadataPool $metadata,
    ) {
    }

    /**
     * @return AssetUse[]
     */
    public function of(string $path): array
    {
        $uses = [];
        foreach ($this->searches($path) as $shared => $select) {
            foreach ($select->distinct()->limit(self::MOST - count($uses))->query()->fetchAll() as $row) {
                $row += $shared;
                $uses[] = new AssetUse($row['kind'], (string) $row['name'], $row['field']);
            }
            if (count($uses) === self::MOST) {
                break;
            }
        }
        return $uses;
    }

    /**
     * @return Generator<array<string, string>, Select> each search, under the values that its rows share
     */
    private function searches(string $path): Generator
    {
        foreach (self::PLACES as [$kind, $table, $name, $field]) {
            if ($this->exists($table)) {
                $select = $this->tables->select($table, 't', ['name' => $name]);
                yield ['kind' => $kind, 'field' => $field] => $this->mentioning($select, "t.$field", $path);
            }
        }
        foreach (self::ENTITIES as [$kind, $interface, $table, $name]) {
            $link = $this->metadata->getMetadata($interface)->getLinkField();
            foreach (['varchar', 'text'] as $type) {
                $select = $this->tables->select("{$table}_$type", 'v', [])
                    ->join(['e' => $this->tables->name($table)], "e.$link = v.$link", ['name' => $name])
                    ->join(
                        ['a' => $this->tables->name('eav_attribute')],
                        'a.attribute_id = v.attribute_id',
                        ['field' => 'attribute_code'],
                    );
                // A category may hold just the name of its image.
                if ($kind === 'category' && dirname($path) === self::CATEGORY_IMAGES) {
                    $select->orWhere('v.value = ?', substr($path, strlen(self::CATEGORY_IMAGES) + 1));
                }
                yield ['kind' => $kind] => $this->mentioning($select, 'v.value', $path);
            }
        }
        if ($this->exists('media_content_asset')) {
            yield [] => $this->indexedByExtensions($path);
        }
    }

    /**
     * The path as it is, as a URL, and as JSON has it. A rendition's path ends in its original's.
     */
    private function mentioning(Select $select, string $column, string $path): Select
    {
        $inUrl = str_replace('%2F', '/', rawurlencode($path));
        foreach (array_unique([$path, $inUrl, htmlspecialchars($path), trim(json_encode($path), '"')]) as $spelling) {
            $select->orWhere("$column LIKE ?", '%' . addcslashes($spelling, '\\%_') . '%');
        }
        return $select;
    }

    private function indexedByExtensions(string $path): Select
    {
        return $this->tables
            ->select('media_content_asset', 'c', ['kind' => 'entity_type', 'name' => 'entity_id', 'field'])
            ->join(['a' => $this->tables->name('media_gallery_asset')], 'a.id = c.asset_id', [])
            ->where('a.path = ?', $path)
            ->where('c.entity_type NOT IN (?)', ['cms_page', 'cms_block', 'catalog_product', 'catalog_category']);
    }

    private function exists(string $table): bool
    {
        return $this->resource->getConnection()->isTableExists($this->tables->name($table));
    }
}
